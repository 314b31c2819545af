#pragma once

#include <string_view>

#include "config/line.hpp"

namespace interlock::frr {

// The FRR daemon that alone holds this line, or empty if there is none or several.
std::string_view daemon_for(const config::Line& line);

}  // namespace interlock::frr
