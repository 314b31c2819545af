#include "engine/transaction.hpp"

#include "engine/application.hpp"
#include "engine/areas.hpp"
#include "engine/effects.hpp"
#include "engine/locking.hpp"
#include "region/resource.hpp"

namespace interlock::engine {
namespace {

// Edits need not be durable before a device is touched or the task commits, but should not pile up in memory.
constexpr std::size_t kMostUnwritten = 1 << 20;

void require_writable(const Task& task) {
  if (task.failure) fail(task.failure->kind(), "the task can write no more: {}", task.failure->what());
}

void require_lock(const Task& task, const network::Change& change) {
  for (const std::string& device : change.devices()) {
    if (!task.options.dry_run && !task.covers(device, Mode::exclusive))
      reject("{} is not locked for writing", region::shown_name(device));
  }
}

// The devices that the task has given another P4 program, in byte order.
Names with_new_program(const Core& core, const Task& task) {
  Names devices;
  for (const auto& [name, record] : task.draft.writes(network::Subject::device)) {
    const auto program = record ? record->attributes.find("p4_program") : std::nullopt;
    if (!program) continue;
    const network::Record* const committed = core.inventory.find(network::Subject::device, name);
    if (committed != nullptr && committed->attributes.find("p4_program") != program) devices.push_back(name);
  }
  sort_distinct(devices);
  return devices;
}

// Asks the P4 gate before a task's first device write, such as a drain, so that a refusal leaves nothing to
// roll back. f_upgrade asks for itself. An emergency task may have inherited the program that was refused.
Async<std::optional<Transaction::Applied>> early_refusal(Core& core, Task& task,
                                                         const device::Function& next) {
  if (task.pinned || task.options.takes_over || !rollback::writes_device(next.kind) || next.name == "upgrade")
    co_return std::nullopt;
  const Names devices = with_new_program(core, task);
  if (devices.empty()) co_return std::nullopt;
  Application question(core, task, task.caller.library->function("p4_cost"), Invocation(), devices);
  Transaction::Applied answer = co_await question.run();
  if (!answer.failure) co_return std::nullopt;
  task.doom(*answer.failure);
  co_return answer;
}

}  // namespace

Transaction::Transaction(Core& core, std::shared_ptr<Task> task, Turnstile::Turn turn)
    : core_(&core), task_(std::move(task)), turn_(std::move(turn)), committed_(core.inventory) {}

Transaction::~Transaction() {
  if (task_) task_->last_seen = core_->loop.now();
}

TaskId Transaction::id() const { return task_->id; }

const Options& Transaction::options() const { return task_->options; }

const Caller& Transaction::caller() const { return task_->caller; }

AreaId Transaction::open(Selector selector) { return open_area(*core_, *task_, std::move(selector)); }

const region::Region& Transaction::region(AreaId area) const { return area_of(*task_, area).region; }

Async<> Transaction::lock(std::vector<std::pair<AreaId, Mode>> wanted) {
  return lock_areas(*core_, *task_, std::move(wanted));
}

Async<Names> Transaction::devices(AreaId area, Mode mode) {
  if (mode == Mode::exclusive) require_writable(*task_);
  std::vector<std::pair<AreaId, Mode>> wanted = {{area, mode}};
  co_await lock(std::move(wanted));
  co_return devices_of(*core_, *task_, area_of(*task_, area));
}

bool Transaction::has_given_up_on(const std::string& device) const {
  return std::ranges::binary_search(task_->tolerated, device);
}

Async<> Transaction::lock_names(Names names) {
  require_writable(*task_);
  std::vector<lock::Claim> claims;
  if (!names.empty()) claims.push_back({region::Region::from_names(std::move(names)), Mode::exclusive});
  return acquire(*core_, *task_, std::move(claims));
}

Async<> Transaction::lock_resources(const Names& keys, Mode mode, Names devices) {
  std::ranges::transform(keys, std::back_inserter(devices), region::resource_name);
  std::vector<lock::Claim> claims;
  if (!devices.empty()) claims.push_back({region::Region::from_names(std::move(devices)), mode});
  return acquire(*core_, *task_, std::move(claims));
}

const network::Draft& Transaction::view() const { return task_->draft; }

const network::Draft& Transaction::view(AreaId area) const {
  return area_of(*task_, area).selector.snapshot ? committed_ : task_->draft;
}

Async<> Transaction::edit(std::string op, std::vector<network::Change> changes) {
  Task& task = *task_;
  require_writable(task);
  if (changes.empty()) co_return;
  std::size_t applied = 0;
  try {
    for (; applied < changes.size(); ++applied) {
      require_lock(task, changes[applied]);
      task.draft.apply(changes[applied]);
    }
    if (task.caller.permit) {
      for (const network::Change& change : changes) task.caller.permit->check_edit(op, change);
    }
    for (const Guard& guard : task.options.internal ? std::span<Guard>() : core_->guards) {
      for (const network::Change& change : changes) guard(task.draft, change);
    }
    note_edit(task, op, changes);
  } catch (const Error&) {
    while (applied > 0) task.draft.revert(changes[--applied]);
    throw;
  }
  const std::size_t step =
      task.log.add_step({.op = std::move(op), .undo = "restore", .at = core_->loop.now()});
  task.log.add_changes(step, std::move(changes));
  if (task.log.unwritten_bytes() <= kMostUnwritten) co_return;
  try {
    co_await core_->flush(task);
  } catch (const Error& error) {
    task.doom(error);
    throw;
  }
}

Async<Transaction::Applied> Transaction::apply(AreaId area, Invocation invocation) {
  const device::Function& function = task_->caller.library->function(invocation.function);
  Names names;
  if (function.kind == rollback::Kind::test) {
    names = devices_of(*core_, *task_, area_of(*task_, area));
  } else {
    names = co_await devices(area, Mode::exclusive);
  }
  const std::optional<Applied> refusal = co_await early_refusal(*core_, *task_, function);
  if (refusal) co_return *refusal;
  Application application(*core_, *task_, function, std::move(invocation), names);
  co_return co_await application.run();
}

}  // namespace interlock::engine
