#pragma once

#include "engine/core.hpp"

// What a person can do with a held task. The caller holds the task's turn and a reference to it.
// Both throw, with nothing changed, if the remedy selects none of the task's devices or some that are lent.

namespace interlock::engine {

// Runs the plan for the chosen devices, which then leave the task. If that stops, the task stays held, and
// its setback says why.
Async<> roll_back_held(Core& core, Task& task, const Remedy& remedy, const Caller& caller);

// Commits the writes to the chosen devices that still stand, and marks those devices out of sync. Throws a
// `refused` error if that would break a rule.
Async<> release_held(Core& core, Task& task, const Remedy& remedy, const Caller& caller);

}  // namespace interlock::engine
