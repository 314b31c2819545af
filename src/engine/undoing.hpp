#pragma once

#include "engine/core.hpp"
#include "rollback/plan.hpp"

namespace interlock::engine {

// What is still to undo: the plan for the whole log, less what has been undone and the devices that have
// left.
std::vector<rollback::Undo> remaining_plan(const Log& log);

// Throws a `refused` error if one of the task's operations may still be running on one of the sorted devices.
Async<> require_no_doubt(Core& core, const Task& task, const Names& devices, const Caller& caller);

// Runs the steps in order, passing over irreversible ones. Throws at the first failure; what was undone until
// then is in the log, so the plan that remains takes up from there.
Async<> run_plan(Core& core, Task& task, const std::vector<rollback::Undo>& plan, const Caller& caller);

// Whether a user's file or driver may be what runs the function, in which case calls carry Call::restored.
bool is_users(const device::Function& function);

// For a user's push, which is undone by running it again: the attributes that it last ran with on each
// device, or else those that the task found. Leaves out devices that the task added, and is empty for any
// other step.
TextMap<network::Attributes> attributes_to_restore(const Task& task, std::size_t step, const Names& devices);

// The task's draft without the writes that were undone.
network::Draft standing_writes(const Task& task);

// The latest write to each device, a rollback's included, as the index of its step and the attempt.
TextMap<std::pair<std::size_t, const Attempt*>> last_writes(const Log& log);

// The attributes that a step that writes to devices sets where it takes effect.
const network::Attributes& intended_by(const Task& task, const Step& step);

// By device, the attributes that would differ from `standing` if writes that went wrong took effect all the
// same. A step stays in doubt until it has been undone, however often undoing it fails.
TextMap<network::Attributes> doubtful_attributes(const Task& task, const network::Draft& standing);

// A job, with no calls, that goes on with one of the task's steps.
device::Job job_of(const Task& task, const Step& step, const Caller& caller);

}  // namespace interlock::engine
