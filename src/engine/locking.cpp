#include "engine/locking.hpp"

#include "engine/ending.hpp"
#include "engine/take_over.hpp"

namespace interlock::engine {
namespace {

Error denial(const Core& core, const Task& task, const lock::Verdict& verdict, const lock::Claim& claim) {
  Names others;
  for (const TaskId id : verdict.others) {
    const auto other = core.find(id);
    others.push_back(other ? fmt::format("task {} ({}, {})", id, other->options.name, name_of(other->state))
                           : fmt::format("task {}", id));
  }
  if (verdict.kind == lock::Verdict::Kind::timed_out) {
    return {Error::Kind::refused,
            fmt::format("the wait for a lock on {} timed out after {} s, behind {}", claim.region.label(),
                        to_seconds(task.options.lock_timeout), list_some(others))};
  }
  return {task.pinned ? Error::Kind::refused : Error::Kind::retry,
          fmt::format("deadlock over {} with {}", claim.region.label(), list_some(others))};
}

}  // namespace

Async<> acquire(Core& core, Task& task, std::vector<lock::Claim> claims) {
  if (task.options.dry_run || claims.empty()) co_return;
  if (task.interrupted) throw Error(*task.failure);
  std::ranges::move(std::exchange(task.owed, {}), std::back_inserter(claims));
  if (task.options.takes_over) {
    // It will see a held task's writes, which no reader may share.
    for (lock::Claim& claim : claims) claim.mode = Mode::exclusive;
  }

  Pending<std::optional<lock::Verdict>> answer(core.loop);
  task.wake = answer.deliverer();
  const Time now = core.loop.now();
  core.locks.request(task.id, claims, now, now + task.options.lock_timeout);
  core.deliver_verdicts();
  if (task.wake) task.state = State::waiting;
  const std::optional<lock::Verdict> verdict = co_await answer;
  task.state = State::running;
  if (!verdict) throw Error(*task.failure);

  const bool granted = verdict->kind == lock::Verdict::Kind::granted;
  task.log.add_locking({claims, granted, now, core.loop.now()});
  if (!granted) {
    task.doom(denial(core, task, *verdict, claims.front()));
    
    co_await end_failed(core, task);
    throw ending_of(task);
  }
  if (!task.first_lock) task.first_lock = core.loop.now();
  
  if (task.options.takes_over) co_await borrow(core, task, claims);
}

void interrupt(Core& core, Task& task) {
  task.interrupted = true;
  if (!task.wake) return;
  std::exchange(task.wake, nullptr)(std::nullopt);
  core.locks.withdraw(task.id, core.loop.now());
  core.deliver_verdicts();
}

}  // namespace interlock::engine
