#include "engine/admission.hpp"

#include "engine/areas.hpp"
#include "engine/audit.hpp"
#include "engine/ending.hpp"
#include "engine/locking.hpp"
#include "engine/selection.hpp"

namespace interlock::engine {
namespace {

Json parsed_summary(const Core& core, TaskId id) {
  return Json::parse(summary_of(core, id, core.find(id).get()));
}

void inherit_from_earlier_run(const Core& core, Task& task, TaskId earlier) {
  const Json summary = parsed_summary(core, earlier);
  if (summary.at("state") != name_of(State::aborted))
    reject("task {} was not aborted, so it cannot be run again", earlier);
  task.since = parse_time(summary.at("since"));
  task.owed = read_log(core, earlier, core.find(earlier).get()).claims(false);
}

// The devices that a rollout has dealt with, up to and including the task `latest`.
TextSet done_in_rollout(const Core& core, TaskId latest) {
  TextSet done;
  for (TaskId id = latest; id != 0;) {
    const Json summary = parsed_summary(core, id);
    if (!summary.contains("batch")) reject("task {} is not a batch of a rollout", id);
    if (!summary.contains("ended")) {
      fail(Error::Kind::refused, "task {} is {}; the rollout can resume once it has ended", id,
           summary.value("state", ""));
    }
    for (const Json& device : summary["batch"].at("done")) done.insert(device.get<std::string>());
    id = summary["batch"].value("follows", TaskId{0});
  }
  return done;
}

void watch_lease(Core& core, Task& task, Duration delay) {
  task.timer = core.loop.after(delay, [&core, &task] {
    const Duration lease = *task.options.lease;
    const Duration silence = task.turns.taken() ? Duration(0) : core.loop.now() - task.last_seen;
    if (silence < lease) return watch_lease(core, task, lease - silence);
    const Error cause(Error::Kind::failed, fmt::format("its client was silent for {} s", to_seconds(lease)));
    core.scope.spawn(abort_running(core, core.find(task.id), cause));
  });
}

}  // namespace

std::shared_ptr<Task> prepare_task(Core& core, TaskId id, Options options, Caller caller) {
  auto task = std::make_shared<Task>(id, core.loop, core.inventory);
  task->since = task->created = task->last_seen = core.loop.now();
  task->options = std::move(options);
  task->caller = std::move(caller);
  const Options& asked = task->options;
  task->overrides = !asked.override_rules.empty();
  if (asked.retry_of) inherit_from_earlier_run(core, *task, *asked.retry_of);
  if (asked.takes_over) {
    const std::string state = parsed_summary(core, *asked.takes_over).at("state");
    if (state != name_of(State::held))
      reject("task {} is {}; only a held task can be taken over", *asked.takes_over, state);
    if (asked.dry_run) reject("a take-over has no dry run");
  }
  if (asked.each == 0 && (asked.follows || asked.over)) reject("a rollout needs the size of its batches");
  if (asked.follows) task->batch.done = done_in_rollout(core, *asked.follows);
  if (asked.over && task->caller.permit)
    task->caller.permit->check_region(region_of(*asked.over, core.inventory));
  if (asked.over) choose_batch(*task, select_committed(*asked.over, core.inventory));
  return task;
}

void admit(Core& core, const std::shared_ptr<Task>& task) {
  const Options& options = task->options;
  core.tasks.emplace(task->id, task);
  if (!options.dry_run) {
    core.locks.enter(task->id,
                     {options.name, task->since, options.urgent || options.takes_over, options.takes_over});
  }
  if (options.lease) watch_lease(core, *task, *options.lease);
  core.announce(*task);
}

Async<> abort_running(Core& core, std::shared_ptr<Task> task, Error cause) {
  if (!task->live()) co_return;
  task->abandoned = true;
  if (!task->committing) {
    task->doom(cause);
    interrupt(core, *task);
  }
  const Turnstile::Turn turn = co_await task->turns.enter();
  if (task->live()) co_await end_failed(core, *task);
}

}  // namespace interlock::engine
