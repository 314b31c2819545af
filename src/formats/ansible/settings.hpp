#pragma once

#include "formats/inventory.hpp"

// Between Ansible's connection variables and a device's connection settings.
namespace interlock::formats::ansible {

// Gives the host a `connection`, which is unresolved if a variable behind it is.
void connect_host(Device& host, Inventory& inventory);

// The variables with which Ansible reaches a device that has these settings.
Attributes connection_variables(JsonView settings);

}  // namespace interlock::formats::ansible
