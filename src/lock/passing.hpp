#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "lock/task.hpp"

namespace interlock::lock {

// Decides when a task that could run may pass one that cannot, so that nobody starves.
//
// A waiter may be passed freely until all who were ahead of it have gone, or it is urgent. After that, a
// later task passes only if that costs the waiter little: it usually ends in under a tenth of the age of a
// lock that blocks the waiter anyway, or the waiter is stuck behind a held task.
class PassingRule {
 public:
  void learn(const std::string& name, Duration duration);

  struct Ban {
    Task* guard = nullptr;
    std::optional<Time> until;  // When it lapses if nothing else changes.
  };

  // A ban that keeps `waiter` back, if any.
  std::optional<Ban> find_ban(const Task& waiter, Time now) const;
  std::optional<Ban> ban_by(Task& guard, const Task& waiter, Time now) const;

 private:
  // A geometric mean, so that the rare run that hangs for weeks does not pass for usual.
  struct History {
    double mean_logarithm = 0;
    int runs = 0;
  };

  std::optional<Duration> usual_duration(const std::string& name) const;

  std::unordered_map<std::string, History> by_name_;
};

// Whether a waiter cannot run until a person deals with a held task.
bool is_stuck(Task& waiter);

}  // namespace interlock::lock
