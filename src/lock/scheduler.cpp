#include "lock/scheduler.hpp"

#include <algorithm>
#include <tuple>

#include "lock/passing.hpp"
#include "lock/wait_graph.hpp"

namespace interlock::lock {
namespace {

// Urgent tasks come first, and age breaks the last ties.
void sort_by_policy(std::vector<Task*>& tasks, Policy policy, const Durations& durations) {
  if (tasks.size() < 2) return;
  const bool ldsf = policy == Policy::ldsf;
  std::vector<std::tuple<bool, std::int64_t, std::optional<Duration>, Time, Serial, Task*>> ranks;
  ranks.reserve(tasks.size());
  for (Task* task : tasks) {
    ranks.emplace_back(!task->urgent(), ldsf ? -count_dependents(*task) : 0,
                       ldsf ? durations.usual(task->applicant.name) : std::nullopt, task->applicant.since,
                       task->request->serial, task);
  }
  if (!std::ranges::is_sorted(ranks)) std::ranges::sort(ranks);
  std::ranges::transform(ranks, tasks.begin(), [](const auto& rank) { return std::get<Task*>(rank); });
}

}  // namespace

void Scheduler::enqueue(Task& task, Time now) {
  for (const Want& want : task.request->wants)
    want.scope->waiters[want.mode][task.request->serial] = {&task, now};
  if (task.applicant.urgent) urgent_waiters_.insert(task.id);
  update_guard(task);
  wake(task);
}

Request Scheduler::dequeue(Task& task) {
  set_alarm(task, std::nullopt);
  urgent_waiters_.erase(task.id);
  Request request = *std::exchange(task.request, std::nullopt);
  for (const Want& want : request.wants) {
    want.scope->waiters[want.mode].erase(request.serial);
    want.scope->guards[want.mode].erase(request.serial);
  }
  return request;
}

Task* Scheduler::find_waiter(TaskId id) {
  const auto found = tasks_.find(id);
  return found != tasks_.end() && found->second.request ? &found->second : nullptr;
}

void Scheduler::wake(Task& waiter) {
  if (!std::exchange(waiter.request->awake, true)) awake_.push_back(waiter.id);
}

void Scheduler::wake_behind(Task& task) {
  for (const auto& [list, link] :
       {std::pair(&Task::obstructed, &Request::obstacle), std::pair(&Task::followers, &Request::ahead)}) {
    for (const TaskId id : std::exchange(task.*list, {})) {
      Task* waiter = find_waiter(id);
      if (waiter == nullptr || *waiter->request.*link != task.id) continue;
      (*waiter->request.*link).reset();
      wake(*waiter);
    }
  }
}

void Scheduler::wake_all() {
  for (auto& [id, task] : tasks_) wake_behind(task);
}

std::vector<Task*> Scheduler::candidates(Policy policy) {
  lend_urgency();
  suspect_ = nullptr;
  std::vector<Task*> woken;
  for (const TaskId id : std::exchange(awake_, {})) {
    Task* waiter = find_waiter(id);
    if (waiter == nullptr || !std::exchange(waiter->request->awake, false)) continue;
    follow(*waiter);
    if (sleep_behind_twin(*waiter)) continue;
    // Weighing a task that holds locks takes a search, which is wasted if it is blocked.
    if (waiter->holds.empty() || !sleep_if_blocked(*waiter)) woken.push_back(waiter);
  }
  sort_by_policy(woken, policy, durations_);
  return woken;
}

// A waiter cannot start before an earlier one that is like it and wants to write the same. So a long queue
// for one region wakes one at a time.
bool Scheduler::sleep_behind_twin(Task& waiter) {
  constexpr int kMostLookedAt = 16;
  const Request& request = *waiter.request;
  const auto contested = std::ranges::find_if(request.wants, [](const Want& want) {
    return want.mode == Mode::exclusive && (!want.scope->devices.empty() || !want.scope->absent.empty());
  });
  if (contested == request.wants.end() || !waiter.holds.empty() || request.may_pass) return false;
  const Roster::Entries& queue = contested->scope->waiters[Mode::exclusive];
  auto entry = std::make_reverse_iterator(queue.find(request.serial));
  for (int looked = 0; entry != queue.rend() && looked < kMostLookedAt; ++entry, ++looked) {
    Task& twin = *entry->second.task;
    if (twin.holds.empty() && twin.request->wants == request.wants && twin.urgent() == waiter.urgent() &&
        twin.applicant.name == waiter.applicant.name && twin.applicant.since <= waiter.applicant.since) {
      sleep_on(twin, waiter, std::nullopt);
      return true;
    }
  }
  return false;
}

// Those that wake together mostly end up behind one task, so the last one found is tried first.
bool Scheduler::sleep_if_blocked(Task& waiter) {
  Task* holder =
      suspect_ != nullptr && plainly_blocks(*suspect_, waiter) ? suspect_ : blocking_holder(waiter);
  if (holder == nullptr) return false;
  suspect_ = holder;
  sleep_on(*holder, waiter, std::nullopt);
  return true;
}

bool Scheduler::may_start(Task& waiter, Time now) {
  if (sleep_if_blocked(waiter)) return false;
  const auto ban = find_ban(waiter, durations_, now);
  if (ban) sleep_on(*ban->guard, waiter, ban->until);
  return !ban;
}

void Scheduler::lend_urgency() {
  if (urgent_waiters_.empty() && borrowers_.empty()) return;
  std::vector<Task*> lenders;
  lenders.reserve(urgent_waiters_.size());
  for (const TaskId id : urgent_waiters_) lenders.push_back(&tasks_.at(id));
  std::vector<TaskId> borrowers;
  for (const Task* task : all_blocking(lenders)) borrowers.push_back(task->id);
  std::ranges::sort(borrowers);
  std::vector<TaskId> changed;
  std::ranges::set_symmetric_difference(borrowers, borrowers_, std::back_inserter(changed));
  borrowers_ = std::move(borrowers);
  for (const TaskId id : changed) {
    const auto found = tasks_.find(id);
    if (found == tasks_.end()) continue;
    Task& task = found->second;
    task.lent_urgency = std::ranges::binary_search(borrowers_, id);
    if (!task.request) continue;
    update_guard(task);
    wake(task);
    wake_behind(task);
  }
}

// Keeps watch on one task that is ahead of the waiter, and closes the way past it when none is left.
void Scheduler::follow(Task& waiter) {
  Request& request = *waiter.request;
  if (request.closed_after || request.ahead) return;
  if (Task* ahead = last_ahead(waiter)) {
    request.ahead = ahead->id;
    ahead->followers.push_back(waiter.id);
  } else {
    request.closed_after = last_serial_;
    update_guard(waiter);
  }
}

void Scheduler::update_guard(Task& waiter) {
  const Request& request = *waiter.request;
  for (const Want& want : request.wants) {
    Roster::Entries& entries = want.scope->guards[want.mode];
    if (request.closed_after || waiter.urgent()) {
      entries[request.serial].task = &waiter;
    } else {
      entries.erase(request.serial);
    }
  }
}

void Scheduler::sleep_on(Task& obstacle, Task& waiter, std::optional<Time> until) {
  Request& request = *waiter.request;
  if (std::exchange(request.obstacle, obstacle.id) != obstacle.id) obstacle.obstructed.push_back(waiter.id);
  set_alarm(waiter, until && request.deadline ? std::min(until, request.deadline)
                    : until                   ? until
                                              : request.deadline);
}

void Scheduler::set_alarm(Task& waiter, std::optional<Time> alarm) {
  const std::optional<Time> former = std::exchange(waiter.request->alarm, alarm);
  if (former == alarm) return;
  if (former) alarms_.erase({*former, waiter.id});
  if (alarm) alarms_.emplace(*alarm, waiter.id);
}

std::optional<Time> Scheduler::next_alarm() const {
  return alarms_.empty() ? std::nullopt : std::optional(alarms_.begin()->first);
}

Task* Scheduler::take_alarm(Time now) {
  if (alarms_.empty() || alarms_.begin()->first > now) return nullptr;
  Task& waiter = tasks_.at(alarms_.begin()->second);
  set_alarm(waiter, std::nullopt);
  wake(waiter);
  return &waiter;
}

}  // namespace interlock::lock
