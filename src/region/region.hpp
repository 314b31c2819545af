#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace interlock::region {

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

 private:
  struct Body;
  std::shared_ptr<const Body> body_;
};

enum class Relation { disjoint, equal, inside, contains, overlaps };

// How `a` stands to `b`, as languages.
Relation relate(const Region& a, const Region& b);

}  // namespace interlock::region
