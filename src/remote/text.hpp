#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/plain_text.hpp"

namespace interlock::remote {

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// The parts of `text` between runs of any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

// One word of a POSIX shell that stands for exactly `text`. Throws an `input` error for a NUL byte.
std::string shell_quote(std::string_view text);

// Whether `text` has only letters, digits and the characters of `others`, and cannot be taken for an option.
bool is_plain(std::string_view text, std::string_view others);

// A word of hexadecimal digits that nobody can guess.
std::string random_word();

}  // namespace interlock::remote
