#pragma once

#include "engine/core.hpp"

namespace interlock::engine {

// A new task, with what it inherits from the tasks that its options name. Throws an `input` error if they do
// not fit.
std::shared_ptr<Task> prepare_task(Core& core, TaskId id, Options options, Caller caller);

// Lets a task that has been stored ask for locks, and starts its lease.
void admit(Core& core, const std::shared_ptr<Task>& task);

// Makes a running task fail, and ends it once its device calls have.
Async<> abort_running(Core& core, std::shared_ptr<Task> task, Error cause);

}  // namespace interlock::engine
