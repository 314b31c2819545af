#pragma once

#include "engine/core.hpp"
#include "engine/transaction.hpp"

// The regions that a task opens: what each selects, and when it is locked.

namespace interlock::engine {

AreaId open_area(const Core& core, Task& task, Selector selector);

// Throws an `input` error if the task has opened no such area.
Area& area_of(Task& task, AreaId id);

// Takes what is not held yet. A selection by attribute is made under its own locks, and is fixed from then
// on.
Async<> lock_areas(Core& core, Task& task, std::vector<std::pair<AreaId, Mode>> wanted);

// Leaves out devices that failed within the task's budget.
Names devices_of(const Core& core, const Task& task, const Area& area);

// Chooses the task's batch from the devices of its rollout.
void choose_batch(Task& task, Names rollout);

// Throws a `retry` error if another task has since made a device fit one of this task's selections.
void check_selections(const Core& core, const Task& task);

}  // namespace interlock::engine
