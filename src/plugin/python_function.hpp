#pragma once

#include "plugin/python_device.hpp"
#include "remote/templates.hpp"

namespace interlock::plugin {

// Serves a call whose function is lines from its file, or a method of the device's Python driver.
void run_python_function(remote::Request& request, device::Reply& reply, Workers& workers,
                         remote::Templates& templates);

}  // namespace interlock::plugin
