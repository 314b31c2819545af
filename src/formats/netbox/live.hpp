#pragma once

#include <string>
#include <string_view>

#include "formats/inventory.hpp"

namespace interlock::formats {

// Reads devices and cables through the `curl` program. `url` is the NetBox's own, or that of a list of its
// devices, with any filters. No request, and so no token, goes to another host.
void read_live_netbox(std::string_view url, const std::string& token, Inventory& inventory);

}  // namespace interlock::formats
