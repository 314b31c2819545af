#pragma once

#include <memory>

#include "device/driver.hpp"

namespace interlock::p4switch {

// Drives the lab switch that listens on a device's attribute `p4_socket`. Its upgrades must come through a
// gate.
std::unique_ptr<device::Driver> make_driver();

}  // namespace interlock::p4switch
