#pragma once

#include <span>
#include <vector>

#include "lock/task.hpp"

// Who waits for whom. The edges are not stored: they follow from the claims on neighbouring scopes.
namespace interlock::lock {

// A task whose lock stands in the way of a waiter, or null.
Task* blocking_holder(const Task& waiter);

// A test that is quick however many regions overlap, but may miss a holder of many locks.
bool plainly_blocks(const Task& holder, const Task& waiter);

// The last to arrive of the tasks that were ahead of a waiter and still are, or null.
Task* last_ahead(const Task& waiter);

// Whether `waiter` came too late to pass `guard` freely.
bool is_behind(const Task& waiter, const Task& guard);

// All whose locks the waiters wait for, directly or through other waiters.
std::vector<Task*> all_blocking(std::span<Task* const> waiters);

// The size of the paper's dependency set: the task, and all who wait for its locks, directly or not.
std::int64_t count_dependents(const Task& task);

enum class Edges { locks, locks_and_bans };

// A shortest cycle that starts at `waiter`, each task waiting for the next. Empty if there is none.
// Bans count even while an exception lifts them, since exceptions end without notice.
std::vector<Task*> find_cycle(Task& waiter, Edges edges);

}  // namespace interlock::lock
