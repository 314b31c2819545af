#pragma once

#include <set>
#include <unordered_map>
#include <vector>

#include "lock/durations.hpp"
#include "lock/task.hpp"

namespace interlock::lock {

using Tasks = std::unordered_map<TaskId, Task>;

// The queue of requests. Each waiter sleeps on one task that is in its way, so an event costs in proportion
// to the waiters that it may free, and not to all that wait.
class Scheduler {
 public:
  Scheduler(Tasks& tasks, const Durations& durations) : tasks_(tasks), durations_(durations) {}

  Serial next_serial() { return ++last_serial_; }

  // Queues `task.request`, or takes it off the queue and out of the task.
  void enqueue(Task& task, Time now);
  Request dequeue(Task& task);

  // Asks for another look at a waiter, at those that wait on a task, or at all.
  void wake(Task& waiter);
  void wake_behind(Task& task);
  void wake_all();

  // Takes that look. Returns the waiters that might start, best first; try each with may_start().
  std::vector<Task*> candidates(Policy policy);
  bool may_start(Task& waiter, Time now);

  std::optional<Time> next_alarm() const;

  // Wakes and returns a waiter whose deadline has come or whose ban has lapsed, or null.
  Task* take_alarm(Time now);

 private:
  Task* find_waiter(TaskId id);
  void lend_urgency();
  void follow(Task& waiter);
  void update_guard(Task& waiter);
  bool sleep_behind_twin(Task& waiter);
  bool sleep_if_blocked(Task& waiter);
  void sleep_on(Task& obstacle, Task& waiter, std::optional<Time> until);
  void set_alarm(Task& waiter, std::optional<Time> alarm);

  Tasks& tasks_;
  const Durations& durations_;
  Serial last_serial_ = 0;
  std::vector<TaskId> awake_;
  Task* suspect_ = nullptr;  // The holder that last blocked one of the current candidates.
  std::set<TaskId> urgent_waiters_;
  std::vector<TaskId> borrowers_;  // Of urgency.
  std::set<std::pair<Time, TaskId>> alarms_;
};

}  // namespace interlock::lock
