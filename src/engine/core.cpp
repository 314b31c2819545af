#include "engine/core.hpp"

#include "engine/summary.hpp"

namespace interlock::engine {

std::shared_ptr<Task> Core::find(TaskId id) const {
  const auto found = tasks.find(id);
  return found == tasks.end() ? nullptr : found->second;
}

Async<> Core::write(store::Batch& batch, const std::vector<Task*>& writers) {
  for (const Task* task : writers) {
    for (const store::JournalRow& row : task->log.unwritten()) batch.journal.push_back(&row);
  }
  Pending<std::optional<std::string>> written(loop);
  store.write(batch, written.deliverer());
  const std::optional<std::string> failure = co_await written;
  if (failure) fail(Error::Kind::unavailable, "cannot write to the store: {}", *failure);
  for (Task* task : writers) task->log.forget_unwritten();
}

Async<> Core::flush(Task& task) {
  if (task.log.unwritten().empty()) co_return;
  store::Batch batch;
  // Which batch of a rollout the task took is known only now, and resuming after a crash needs it.
  if (task.live() && task.options.each > 0)
    batch.tasks.push_back({task.id, true, summarize(*this, task, task.state)});
  const std::vector<Task*> writers = {&task};
  co_await write(batch, writers);
}

void Core::deliver_verdicts() {
  for (lock::Verdict& verdict : locks.take_verdicts()) {
    const std::shared_ptr<Task> task = find(verdict.task);
    if (task && task->wake) std::exchange(task->wake, nullptr)(std::move(verdict));
  }
  const std::optional<Time> due = locks.next_tick();
  if (due == lock_timer_due) return;
  lock_timer_due = due;
  lock_timer = !due ? nullptr : loop.after(*due - loop.now(), [this] {
    lock_timer_due.reset();
    locks.tick(loop.now());
    deliver_verdicts();
  });
}

}  // namespace interlock::engine
