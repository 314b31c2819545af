#pragma once

#include <array>
#include <string>
#include <string_view>

#include "formats/inventory.hpp"

// How a device is reached. Its settings are the members of its `connection` attribute if that is a mapping,
// and otherwise top-level attributes.
namespace interlock::formats {

inline constexpr auto kConnectionSettings = std::to_array<std::string_view>(
    {"driver", "enable", "enable_password", "host", "hostname", "jump", "jump_password", "known_hosts",
     "netmiko_type", "password", "platform", "port", "ssh_config", "ssh_key", "sudo", "username"});

bool is_connection_setting(std::string_view name);

// The settings in force for a device with these attributes.
Attributes connection_of(JsonView attributes);

// Gives the device a `connection` of the `derived` settings. If the source has its own attribute of that
// name, settings in it win, and anything else is kept as `source_connection`.
void attach_connection(Device& device, const Attributes& derived, Inventory& inventory);

// The drivers' name for a platform as Ansible, NAPALM, scrapli or NetBox spell it.
std::string platform_named(std::string_view name);

// Ansible's name for one of the drivers' platforms, or nothing.
std::string_view ansible_network_os(std::string_view platform);

}  // namespace interlock::formats
