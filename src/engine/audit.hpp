#pragma once

#include "engine/core.hpp"

// What tasks did, read back from their journals as JSON text.

namespace interlock::engine {

// A task's summary with the detail asked for. `known` is the task if the caller has it, ended or not.
// Throws a `not_found` error if there is no such task.
std::string report_task(const Core& core, TaskId id, const Task* known, Detail detail);

// {"device", "history": [{"task", "name", "user", "state", "steps"}]}, oldest first, each step cut down to
// the device.
std::string report_history(const Core& core, std::string_view device);

// {"steps", "next"}: a page of steps from the number `first` on. Each counts its devices by outcome, and
// lists a few, those that went wrong first. Only devices and records whose names contain `containing` count.
Async<std::string> report_steps(const Core& core, TaskId id, std::size_t first, std::string containing);

// The stored log of a task, ended or not.
Log read_log(const Core& core, TaskId id, const Task* known);

std::string summary_of(const Core& core, TaskId id, const Task* known);

}  // namespace interlock::engine
