#pragma once

#include <memory>

#include "base/loop.hpp"
#include "device/driver.hpp"

namespace interlock::p4switch {

// Whether the gate has a say in this function: f_upgrade, and f_p4_cost, a test that asks the gate alone.
bool is_gated(const device::Function& function);

// A driver that acts as `inner` does, but refuses to propose an upgrade to a P4 program that is faulty or
// costs more than the device's budget. It judges on a thread of its own. `loop` and `inner` must outlive it.
std::unique_ptr<device::Driver> make_gate(Loop& loop, device::Driver& inner);

}  // namespace interlock::p4switch
