#pragma once

#include "base/json.hpp"
#include "remote/endpoint.hpp"

// What lets a playbook run as a function with no options: an inventory of just the device, reached with its
// connection settings.

namespace interlock::plugin {

// What an inventory script prints. `given` is the program's input, with its secrets resolved.
Json ansible_inventory(const remote::Endpoint& endpoint, const Json& given);

void configure_ansible(Environment& environment, const Path& inventory_script, const Path& ssh_script);

}  // namespace interlock::plugin
