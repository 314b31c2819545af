#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "region/character.hpp"

namespace interlock::region {

inline constexpr std::size_t kMaxPatternSize = std::size_t{256} << 10;
inline constexpr int kMaxNesting = 250;
inline constexpr int kMaxRepeat = 1000;

// A parsed regular expression. No part of it is unable to match.
struct Syntax {
  enum class Kind { character, sequence, choice, repeat, start, end };
  static constexpr int kUnbounded = -1;

  Kind kind = Kind::sequence;
  std::vector<Range> ranges;  // Of a character: sorted, and apart from each other.
  std::vector<Syntax> parts;  // A repeat has one.
  int least = 0;
  int most = 0;
  std::size_t offset = 0;  // Of an anchor.
};

// Reads the regular part of Python's dialect. Throws an `input` error with a caret.
Syntax parse(std::string_view pattern);

// The names in a pattern such as `a\.1|b\.2`, if it has no other operator. Such a pattern may be of any size.
std::optional<std::vector<std::string>> parse_literals(std::string_view pattern);

// The pattern that matches just `name`.
std::string escape(std::string_view name);

}  // namespace interlock::region
