#pragma once

#include <string_view>

namespace interlock::yang {

// Whether a file's text has the whole reference to a secret, and not just one that starts like it.
inline bool spells_out(std::string_view text, std::string_view reference) {
  for (std::size_t at = text.find(reference); at != std::string_view::npos;
       at = text.find(reference, at + 1)) {
    const std::size_t end = at + reference.size();
    if (text.find_first_of("\"'<? \t\r\n", end) == end) return true;
  }
  return false;
}

}  // namespace interlock::yang
