#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "region/character.hpp"

namespace interlock::region {

class Automaton;

// A set of device names, existing or not. Immutable and cheap to copy.
class Region {
 public:
  // A regular expression that must match the whole name. Throws an `input` error, with a caret, if it is
  // malformed, and without delay if its automaton would be too large.
  static Region from_pattern(std::string_view pattern);

  // In any order, with repeats allowed.
  static Region from_names(std::vector<std::string> names);

  bool contains(std::string_view name) const;

  bool is_list() const;
  const std::string& pattern() const;             // As given. Empty for a list.
  const std::vector<std::string>& names() const;  // Sorted and distinct. Empty for a pattern.

  // One short line for messages.
  std::string label() const;

  // The names, sorted, of a list or of a pattern that only spells names out. Null for other patterns.
  const std::vector<std::string>* spelt_names() const;

  // Built on first use. Null if it would be too large, which can only happen backward.
  const Automaton* automaton(Direction direction = Direction::forward) const;

  // These go by spelling. To compare meanings, use relate().
  bool operator==(const Region& other) const;
  std::size_t hash() const;

 private:
  struct Body;
  std::shared_ptr<const Body> body_;
};

enum class Relation { disjoint, equal, inside, contains, overlaps };

std::string_view name_of(Relation relation);

// How `a` stands to `b`, as languages. Throws an `input` error if they are too intricate to compare.
Relation relate(const Region& a, const Region& b);

// Whether every name of `inner` is sure to be in `outer`: false if they are too intricate to compare.
bool includes(const Region& outer, const Region& inner);

// A shortest name that is in both.
std::optional<std::string> common_name(const Region& a, const Region& b);

}  // namespace interlock::region
