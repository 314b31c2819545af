#pragma once

#include <string>
#include <string_view>

namespace interlock::region {

inline constexpr char32_t kLastCharacter = 0x10FFFF;

// Both ends are included.
struct Range {
  char32_t low = 0;
  char32_t high = 0;
};

// The end from which a name is read. Networks put the hierarchy at either one.
enum class Direction { forward, backward };

char32_t take_wide_character(std::string_view& text, Direction direction);

// Removes one UTF-8 character from an end of `text`, which must not be empty. A byte that is part of no
// character counts as one, distinct from all others.
inline char32_t take_character(std::string_view& text, Direction direction = Direction::forward) {
  const auto byte = static_cast<unsigned char>(direction == Direction::forward ? text.front() : text.back());
  if (byte >= 0x80) return take_wide_character(text, direction);
  direction == Direction::forward ? text.remove_prefix(1) : text.remove_suffix(1);
  return byte;
}

void append_character(std::string& text, char32_t character);

}  // namespace interlock::region
