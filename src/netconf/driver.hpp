#pragma once

#include <memory>

#include "device/driver.hpp"

namespace interlock::netconf {

// The driver `netconf`: RFC 6241 over the `ssh` program. See docs/netconf.md.
std::unique_ptr<device::Driver> make_driver();

}  // namespace interlock::netconf
