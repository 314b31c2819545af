#pragma once

#include "device/job.hpp"

// What a simulated device does when it works. Its state is a set of named parts, such as `drained`,
// `attributes` and `config`, and every write is a patch of them.

namespace interlock::sim {

using State = network::Attributes;

// The state as `sim show` gives it.
Json describe(const State& state);

// Changes attributes on the device itself, as a person at its console would.
void edit_by_hand(State& state, const network::Attributes& attributes);

device::Reply read(const device::Job& job, const device::Call& call, const State& state);
device::Reply propose(const device::Job& job, const device::Call& call, const State& state);
device::Reply perform(const device::Call& call, State& state);
device::Reply undo(const device::Call& call, State& state);

}  // namespace interlock::sim
