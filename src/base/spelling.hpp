#pragma once

#include <cstddef>
#include <string_view>

namespace interlock {

// Levenshtein's distance, for telling what a misspelt name was meant to be.
std::size_t edits_between(std::string_view from, std::string_view to);

}  // namespace interlock
