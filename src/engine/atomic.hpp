#pragma once

#include "engine/core.hpp"

// An atomic push holds on all its devices or on none. The decision between the two is in the journal before
// the first device is told.

namespace interlock::engine {

// Decides for a step that was performed everywhere, and confirms it. Throws if either fails.
Async<> decide_atomic_step(Core& core, Task& task, std::size_t step);

// If the task's last step is atomic and was cut short, completes it if it was decided and otherwise undoes
// it. What stops either is kept as the task's setback.
Async<> resolve_atomic_step(Core& core, Task& task);

}  // namespace interlock::engine
