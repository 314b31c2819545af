#include "engine/recovery.hpp"

#include "engine/atomic.hpp"
#include "engine/audit.hpp"
#include "engine/ending.hpp"
#include "engine/exposure.hpp"
#include "engine/summary.hpp"
#include "engine/take_over.hpp"

namespace interlock::engine {
namespace {

// Enough recent runs to know how long each kind of task usually takes.
constexpr std::int64_t kRunsLearnt = 500;

void learn_durations(Core& core) {
  for (const store::TaskRow& row : core.store.tasks({.limit = kRunsLearnt})) {
    const Json summary = Json::parse(row.summary);
    if (summary.at("state") == name_of(State::committed) && summary.contains("locked")) {
      core.locks.learn(summary.at("name"),
                       parse_time(summary.at("ended")) - parse_time(summary.at("locked")));
    }
  }
}

void restore_holdings(Core& core, Task& task) {
  const TextSet settled = task.log.devices_in(Step::Role::settle);
  const auto is_settled = [&](const std::string& device) { return settled.contains(device); };
  for (const Step& step : task.log.steps()) {
    for (const network::Change& change : step.changes) {
      if (std::ranges::none_of(change.devices(), is_settled)) task.draft.redo(change);
    }
  }
  task.pinned = true;
  core.locks.pin(task.id);
  core.locks.restore(task.id, task.log.claims(), core.loop.now());
  core.locks.surrender(task.id, Names(settled.begin(), settled.end()), core.loop.now());
  if (const auto lender = task.options.takes_over ? core.find(*task.options.takes_over) : nullptr) {
    const TextSet borrowed = task.log.devices_in(Step::Role::borrow);
    Names devices(borrowed.begin(), borrowed.end());
    std::erase_if(devices, is_settled);
    lend(core, *lender, task.id, devices);
  }
}

Async<> end_orphan(Core& core, std::shared_ptr<Task> task) {
  const Turnstile::Turn turn = co_await task->turns.enter();
  task->doom(Error(Error::Kind::failed, "the server stopped while the task was running"));
  co_await resolve_atomic_step(core, *task);
  co_await end_failed(core, *task);
}

}  // namespace

void recover(Core& core, const std::shared_ptr<const device::Access>& access) {
  core.store.read_records([&](network::Subject subject, std::string_view key, network::Record record) {
    if (subject == network::Subject::device) note_doubted(core, key, &record);
    core.inventory.put(subject, key, std::move(record));
  });
  core.locks.devices_changed(core.loop.now());
  learn_durations(core);

  std::map<std::string, std::shared_ptr<const device::Library>> libraries;
  std::vector<std::shared_ptr<Task>> orphans;
  for (const store::TaskRow& row : core.store.open_tasks()) {
    const auto task = std::make_shared<Task>(row.id, core.loop, core.inventory);
    const Json summary = Json::parse(row.summary);
    restore_from_summary(*task, summary);
    const std::string digest = summary.at("library");
    if (!libraries.contains(digest))
      libraries[digest] = std::make_shared<device::Library>(core.store.library(digest));
    task->caller.library = libraries[digest];
    task->caller.access = access;
    task->log = read_log(core, row.id, nullptr);
    core.tasks.emplace(row.id, task);
    if (!task->options.dry_run) core.locks.enter(row.id, {task->options.name, task->since});
    if (task->log.started_any()) restore_holdings(core, *task);
    if (task->live()) orphans.push_back(task);
  }
  for (const auto& task : orphans) core.scope.spawn(end_orphan(core, task));
}

}  // namespace interlock::engine
