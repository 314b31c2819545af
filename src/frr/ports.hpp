#pragma once

#include <string>
#include <string_view>

namespace interlock::frr {

// The name that a port of the inventory has on Linux, which allows 15 bytes and few signs.
std::string interface_name(std::string_view port);

}  // namespace interlock::frr
