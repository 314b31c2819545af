#pragma once

#include <map>
#include <optional>
#include <vector>

#include "lock/scope.hpp"
#include "lock/table.hpp"

namespace interlock::lock {

struct Want {
  Scope* scope = nullptr;
  Mode mode = Mode::shared;

  bool operator==(const Want&) const = default;
};

struct Request {
  Serial serial = 0;
  std::vector<Want> wants;  // One to a scope.
  Time made;
  std::optional<Time> deadline;

  // Set once all who were ahead of it have gone: requests after this one may no longer simply pass it.
  std::optional<Serial> closed_after;
  bool may_pass = false;  // It ignores that rule, since keeping it would deadlock.

  // It need not be looked at until one of these tasks gives way, or the alarm is due.
  std::optional<TaskId> obstacle;
  std::optional<TaskId> ahead;
  std::optional<Time> alarm;
  bool awake = false;
};

struct Hold {
  Mode mode = Mode::shared;
  Serial serial = 0;
  Time since;
};

// What the table knows of a task.
struct Task {
  TaskId id = 0;
  Applicant applicant;
  bool pinned = false;
  bool held = false;
  bool lent_urgency = false;  // An urgent task waits for it.
  std::optional<Time> started;

  std::map<Scope*, Hold, BySerial> holds;
  std::optional<Request> request;

  // Those whose `obstacle`, and whose `ahead`, it is or once was.
  std::vector<TaskId> obstructed;
  std::vector<TaskId> followers;

  bool urgent() const { return applicant.urgent || lent_urgency; }
};

// Calls `visit(entries)` for each run of claims in `roster` that conflicts with a claim on `scope`, until it
// returns true. Returns whether it did.
template <typename Visit>
bool any_conflicting(const Scope& scope, Mode mode, Roster Scope::* roster, Visit&& visit) {
  for (const Scope* other : scope.neighbours) {
    for (const Mode theirs : {Mode::exclusive, Mode::shared}) {
      if (mode == Mode::shared && theirs == Mode::shared) continue;
      const Roster::Entries& entries = (other->*roster)[theirs];
      if (!entries.empty() && visit(entries)) return true;
    }
  }
  return false;
}

// Likewise calls `visit(serial, entry)` for each claim of another task that conflicts with a task's request.
template <typename Visit>
bool any_rival(const Task& task, Roster Scope::* roster, Visit&& visit) {
  const auto visit_entries = [&](const Roster::Entries& entries) {
    for (const auto& [serial, entry] : entries) {
      if (entry.task != &task && entry.task->id != task.applicant.takes_over && visit(serial, entry))
        return true;
    }
    return false;
  };
  for (const Want& want : task.request->wants) {
    if (any_conflicting(*want.scope, want.mode, roster, visit_entries)) return true;
  }
  return false;
}

}  // namespace interlock::lock
