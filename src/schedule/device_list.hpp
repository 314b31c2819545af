#pragma once

#include <string_view>

#include "region/name_index.hpp"

namespace interlock::schedule {

inline constexpr std::size_t kMaxNameSize = 1024;

// Reads device names: one to a line, or a table with a column `name`. Throws an `input` error if there is
// none.
region::NameIndex read_device_list(std::string_view text, std::string_view file);

std::string_view trimmed(std::string_view text);

}  // namespace interlock::schedule
