#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/inventory.hpp"

// What NetBox's devices and cables become, whether they arrive as JSON or as CSV.
namespace interlock::formats {

// A row of the REST API. A related object becomes its name, a choice its value, a custom field cf_NAME.
void add_netbox_device(JsonView row, std::string_view where, Inventory& inventory);
void add_netbox_cable(JsonView row, std::string_view where, Inventory& inventory);

// Derives the connection settings from the primary address and the platform.
void connect_netbox_device(Device& device, Inventory& inventory);

// Nothing if a cable between ends of these types, such as dcim.interface, is a link.
std::optional<std::string> why_not_a_link(std::string_view a_type, std::string_view z_type);

// Whether a CSV file has the columns of NetBox's export of devices, or of its sheet for loading them.
bool is_netbox_device_table(std::string_view text);

}  // namespace interlock::formats
