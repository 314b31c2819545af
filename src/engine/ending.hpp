#pragma once

#include "engine/core.hpp"

// The ways in which a running task stops. The caller holds the task's turn and a reference to it.

namespace interlock::engine {

// Commits, or ends the task as failed if it cannot commit. Devices that failed within its budget are left
// out; if any of those was touched, they stay behind and the task is held.
Async<> commit_task(Core& core, Task& task);

// Ends a task that has a failure: aborted if it touched no device, and otherwise held, or rolled back if it
// asked for that. Throws nothing: when the store refuses, recovery would come to the same end.
Async<> end_failed(Core& core, Task& task);

// Stores the state of a held task, now or as soon as the store allows. Says whether it was now.
Async<bool> keep_held(Core& core, Task& task);

// What to throw at a request for a task that is no longer running.
Error ending_of(const Task& task);

}  // namespace interlock::engine
