#pragma once

#include <memory>

#include "device/driver.hpp"

// Drivers that run users' code, outside the server. See docs/drivers.md.

namespace interlock::plugin {

// The driver `netmiko`, and each that the workspace defines in drivers/NAME.py.
std::unique_ptr<device::Driver> make_python_driver();

// Whether the function's entry for such a device names a `program`, or it has none and `run` itself names
// one.
bool runs_program(const device::Function& function, const network::Attributes& attributes,
                  const device::Access& access);

// Serves any device for such a function.
std::unique_ptr<device::Driver> make_program_driver();

}  // namespace interlock::plugin
