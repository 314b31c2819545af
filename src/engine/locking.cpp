#include "engine/locking.hpp"

#include "engine/ending.hpp"
#include "engine/take_over.hpp"

namespace interlock::engine {

Error denial(const Core& core, const Task& task, const lock::Verdict& verdict, const std::string& subject) {
  Names others;
  for (const TaskId id : verdict.others) {
    const auto other = core.find(id);
    others.push_back(other ? fmt::format("task {} ({}, {})", id, other->options.name, name_of(other->state))
                           : fmt::format("task {}", id));
  }
  if (verdict.kind == lock::Verdict::Kind::timed_out) {
    return {Error::Kind::refused,
            fmt::format("timed out after {} s of waiting for {} over {}",
                        to_seconds(task.options.lock_timeout), list_some(others), subject)};
  }
  return {task.pinned ? Error::Kind::refused : Error::Kind::retry,
          fmt::format("deadlock with {} over {}", list_some(others), subject)};
}

Async<> acquire(Core& core, Task& task, std::vector<lock::Claim> claims) {
  if (task.caller.permit) {
    for (const lock::Claim& claim : claims) task.caller.permit->check_region(claim.region);
  }
  if (task.options.dry_run || claims.empty()) co_return;
  if (task.interrupted) throw Error(*task.failure);
  std::ranges::move(std::exchange(task.owed, {}), std::back_inserter(claims));
  if (task.options.takes_over) {
    // It will see a held task's writes, which no reader may share.
    for (lock::Claim& claim : claims) claim.mode = Mode::exclusive;
  }

  const Time now = core.loop.now();
  const std::optional<lock::Verdict> verdict =
      co_await await_verdict(core, task, claims, now + task.options.lock_timeout);
  if (!verdict) throw Error(*task.failure);

  const bool granted = verdict->kind == lock::Verdict::Kind::granted;
  task.log.add_locking({claims, granted, now, core.loop.now()});
  if (!granted) {
    task.doom(denial(core, task, *verdict, "a lock on " + claims.front().region.label()));
    co_await end_failed(core, task);
    throw ending_of(task);
  }
  if (!task.first_lock) task.first_lock = core.loop.now();

  if (task.options.takes_over) co_await borrow(core, task, claims);
}

Async<std::optional<lock::Verdict>> await_verdict(Core& core, Task& task,
                                                  const std::vector<lock::Claim>& claims, Time deadline) {
  Pending<std::optional<lock::Verdict>> answer(core.loop);
  task.wake = answer.deliverer();
  core.locks.request(task.id, claims, core.loop.now(), deadline);
  core.deliver_verdicts();
  if (task.wake && task.live()) task.state = State::waiting;
  core.announce(task);
  std::optional<lock::Verdict> verdict = co_await answer;
  if (task.live()) task.state = State::running;
  core.announce(task);
  co_return verdict;
}

void interrupt(Core& core, Task& task) {
  task.interrupted = true;
  stop_waiting(core, task);
}

void stop_waiting(Core& core, Task& task) {
  if (!task.wake) return;
  std::exchange(task.wake, nullptr)(std::nullopt);
  core.locks.withdraw(task.id, core.loop.now());
  core.deliver_verdicts();
}

}  // namespace interlock::engine
