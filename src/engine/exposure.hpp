#pragma once

#include "engine/core.hpp"

// Keeping the global rules across tasks. Each task exposes the states that its unfinished work has brought
// about or may have, and another task's move must keep the rules whichever way that work ends.

namespace interlock::engine {

// Lets the task move to the state `next`, before any of it takes effect. Waits while only other tasks'
// unfinished work is in the way. Throws a `refused` error if the move breaks a rule by itself or the wait
// times out, and also if it would wait for ever, unless the task can be retried instead.
Async<> admit_move(Core& core, Task& task, const network::Draft& next);

// Lets a task store some of its writes, or those of a release. Throws a `refused` error if their edits would
// break a rule. What functions have done to devices is so already, and is not held against it.
void admit_part(Core& core, Task& task, const network::Draft& writes);

// Exposes what the task has really done, once a move has ended either way or devices have left it.
void expose(Core& core, Task& task);

// Has those that wait on a rule judge again.
void wake_rule_waiters(Core& core);

// The record's note `maybe`: the attributes as they are if writes in doubt took effect.
network::Attributes doubts_noted(const network::Record& record);

// Keeps Core::doubted up to date with a device's committed record.
void note_doubted(Core& core, std::string_view device, const network::Record* record);

}  // namespace interlock::engine
