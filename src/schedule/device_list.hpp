#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "region/name_index.hpp"

namespace interlock::schedule {

// Reads device names: one to a line, or a table with a column `name`. Throws an `input` error if there is
// none.
region::NameIndex read_device_list(std::string_view text, std::string_view file);

// One name to a line, or a table if some name could be misread that way.
std::string write_device_list(const std::vector<std::string>& names);

}  // namespace interlock::schedule
