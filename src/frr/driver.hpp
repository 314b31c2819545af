#pragma once

#include <memory>

#include "device/driver.hpp"

namespace interlock::frr {

// The `linux` driver: Linux routers that run FRR, reached over ssh.
std::unique_ptr<device::Driver> make_driver();

}  // namespace interlock::frr
