#pragma once

#include <optional>

#include "lock/durations.hpp"
#include "lock/task.hpp"

// When a task that could run may pass one that cannot, so that nobody starves.
//
// A waiter may be passed freely until all who were ahead of it have gone, or it is urgent. From then on it
// guards its place, and a later task passes only if that costs little: the task usually ends in under a tenth
// of the age of a lock that blocks the guard anyway, or the guard is stuck behind a held task.
namespace interlock::lock {

struct Ban {
  Task* guard = nullptr;
  std::optional<Time> until;  // When it lapses if nothing else changes.
};

// A ban that keeps `waiter` back, by any guard or by a given one that it conflicts with.
std::optional<Ban> find_ban(const Task& waiter, const Durations& durations, Time now);
std::optional<Ban> ban_by(Task& guard, const Task& waiter, const Durations& durations, Time now);

// Whether a waiter cannot run until a person deals with a held task.
bool is_stuck(Task& waiter);

}  // namespace interlock::lock
