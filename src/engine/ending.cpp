#include "engine/ending.hpp"

#include "engine/areas.hpp"
#include "engine/effects.hpp"
#include "engine/exposure.hpp"
#include "engine/remedies.hpp"
#include "engine/settlement.hpp"
#include "engine/summary.hpp"
#include "engine/undoing.hpp"

namespace interlock::engine {
namespace {

Async<bool> store_state(Core& core, Task& task, State state) {
  store::Batch batch;
  batch.tasks.push_back({task.id, state == State::held, summarize(core, task, state)});
  const Names written = state == State::held ? task.log.written() : Names();
  for (const std::string& device : written) batch.mentions.emplace_back(device, task.id);
  const std::vector<Task*> writers = {&task};
  try {
    co_await core.write(batch, writers);
  } catch (const Error&) {
    co_return false;
  }
  co_return true;
}

void store_state_later(Core& core, Task& task);

Async<> store_state_again(Core& core, std::shared_ptr<Task> task) {
  const Turnstile::Turn turn = co_await task->turns.enter();
  if (!core.find(task->id)) co_return;
  const bool stored = co_await store_state(core, *task, task->state);
  if (!stored) {
    store_state_later(core, *task);
  } else if (task->state != State::held) {
    core.tasks.erase(task->id);
  }
}

void store_state_later(Core& core, Task& task) {
  task.timer = core.loop.after(std::chrono::seconds(2), [&core, id = task.id] {
    if (auto found = core.find(id)) core.scope.spawn(store_state_again(core, std::move(found)));
  });
}

// Returns false if the task must be held instead: the journal says that it began to write, and cannot be told
// that nothing came of it.
Async<bool> abort_task(Core& core, Task& task) {
  bool stored = co_await store_state(core, task, State::aborted);
  if (!stored && task.log.started_any()) co_return false;
  if (!stored) {
    task.log.forget_unwritten();  // They may be what does not fit.
    stored = co_await store_state(core, task, State::aborted);
  }
  retire(core, task, State::aborted, stored);
  if (!stored) store_state_later(core, task);
  co_return true;
}

// An atomic push that failed has been undone already. If the task did nothing else to a device, it needs
// nobody.
bool undid_itself(const Task& task) {
  const auto& steps = task.log.steps();
  return std::ranges::any_of(steps, [](const Step& step) { return step.role == Step::Role::undo; }) &&
         std::ranges::none_of(remaining_plan(task.log), [&](const rollback::Undo& undo) {
           return writes_device(steps[undo.step].kind);
         });
}

Async<> hold_task(Core& core, Task& task) {
  task.state = State::held;
  task.timer.reset();
  task.areas.clear();
  task.progress.reset();
  core.locks.hold(task.id, core.loop.now());
  core.deliver_verdicts();
  expose(core, task);
  if (task.options.roll_back_on_failure || undid_itself(task)) {
    const Remedy everything = {.override_rules = task.options.override_rules};
    co_await roll_back_held(core, task, everything, task.caller);
    if (task.state != State::held) co_return;
  }
  co_await keep_held(core, task);
  core.on_held(task.id, summarize(core, task, State::held), *task.caller.access);
}

Async<> commit_part(Core& core, Task& task) {
  const auto last = last_writes(task.log);
  const bool stays =
      std::ranges::any_of(task.tolerated, [&](const std::string& device) { return last.contains(device); });
  Names good;
  std::ranges::set_difference(task.log.written(), task.tolerated, std::back_inserter(good));
  if (!task.tolerated.empty()) {
    task.doom(Error(Error::Kind::failed,
                    fmt::format("{} failed within the budget: {}", count_of(task.tolerated.size(), "device"),
                                list_some(task.tolerated))));
    if (good.empty()) co_return;
  }
  network::Draft writes = writes_to(core, task.draft, good);
  Settlement settlement = {stays ? "commit" : "", "", std::move(good), writes};
  if (!stays) settlement.ending = State::committed;
  co_await settle(core, task, settlement);
}

Async<> commit_whole(Core& core, Task& task) {
  Settlement settlement = {"", "", task.log.written(), task.draft, State::committed};
  co_await settle(core, task, settlement);
}

}  // namespace

Async<> commit_task(Core& core, Task& task) {
  try {
    if (!task.failure) require_all_expected(task);
    if (!task.failure && core.rules) co_await admit_move(core, task, task.draft);
    task.committing = true;
    if (!task.failure && !task.options.dry_run) {
      if (!task.pinned && !task.log.steps().empty()) check_selections(core, task);
      if (task.tolerated.empty() && !task.options.takes_over) {
        co_await commit_whole(core, task);
      } else {
        co_await commit_part(core, task);
      }
    }
  } catch (const Error& error) {
    if (!task.interrupted) task.failure = error;
  }
  if (task.live()) co_await end_failed(core, task);
}

Async<> end_failed(Core& core, Task& task) {
  if (!task.log.touched_any()) {
    const bool aborted = co_await abort_task(core, task);
    if (aborted) co_return;
  }
  co_await hold_task(core, task);
}

Async<bool> keep_held(Core& core, Task& task) {
  const bool stored = co_await store_state(core, task, State::held);
  if (!stored) store_state_later(core, task);
  core.announce(task);
  co_return stored;
}

Error ending_of(const Task& task) {
  const std::string cause = task.failure ? fmt::format(": {}", task.failure->what()) : "";
  const Error::Kind kind = task.state == State::held                      ? Error::Kind::held
                           : task.state == State::aborted && task.failure ? task.failure->kind()
                                                                          : Error::Kind::failed;
  return {kind, fmt::format("task {} is {}{}", task.id, name_of(task.state), cause)};
}

}  // namespace interlock::engine
