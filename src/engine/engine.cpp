#include "engine/engine.hpp"

#include "engine/admission.hpp"
#include "engine/audit.hpp"
#include "engine/ending.hpp"
#include "engine/exposure.hpp"
#include "engine/fan_out.hpp"
#include "engine/locking.hpp"
#include "engine/recovery.hpp"
#include "engine/remedies.hpp"
#include "engine/selection.hpp"
#include "engine/summary.hpp"

namespace interlock::engine {
namespace {

void require_held(const Task& task) {
  if (task.state != State::held) reject("task {} is {}, not held", task.id, name_of(task.state));
}

}  // namespace

Engine::Engine(Loop& loop, store::Store& store, device::Drivers& drivers,
               const std::shared_ptr<const device::Access>& access, HeldHook on_held)
    : core_(std::make_unique<Core>(loop, store, drivers, std::move(on_held))), last_id_(store.last_task()) {
  recover(*core_, access);
}

Engine::~Engine() = default;

void Engine::spawn(Async<> work) { core_->scope.spawn(std::move(work)); }

bool Engine::idle() const {
  return core_->scope.empty() &&
         std::ranges::none_of(core_->tasks, [](const auto& entry) { return entry.second->live(); });
}

Async<TaskId> Engine::begin(Options options, Caller caller) {
  const std::shared_ptr<Task> task =
      prepare_task(*core_, last_id_ + 1, std::move(options), std::move(caller));
  ++last_id_;
  const device::Library& library = *task->caller.library;
  store::Batch batch;
  batch.tasks.push_back({task->id, true, summarize(*core_, *task, State::running)});
  if (library.digest() != stored_library_) batch.libraries.emplace_back(library.digest(), &library.files());
  const std::vector<Task*> no_journal;
  co_await core_->write(batch, no_journal);
  stored_library_ = library.digest();
  admit(*core_, task);
  co_return task->id;
}

std::shared_ptr<Task> Engine::open_task(TaskId id, std::string_view wanted) const {
  if (auto task = core_->find(id)) return task;
  reject("task {} is {}, not {}", id, Json::parse(summary_of(*core_, id, nullptr)).value("state", ""),
         wanted);
}

Async<Transaction> Engine::enter(TaskId id) {
  std::shared_ptr<Task> task = core_->find(id);
  if (!task) {
    const Json summary = Json::parse(summary_of(*core_, id, nullptr));
    const Json failure = summary.value("failure", Json::object());
    fail(summary["state"] == name_of(State::aborted) ? error_kind_named(failure.value("kind", ""))
                                                     : Error::Kind::failed,
         "task {} is {}{}{}", id, summary.value("state", ""), failure.empty() ? "" : ": ",
         failure.value("message", ""));
  }
  Turnstile::Turn turn = co_await task->turns.enter();
  if (!task->live()) throw ending_of(*task);
  co_return Transaction(*core_, std::move(task), std::move(turn));
}

Async<std::string> Engine::commit(TaskId id, Detail detail) {
  const std::shared_ptr<Task> task = core_->find(id);
  if (task) {
    const Turnstile::Turn turn = co_await task->turns.enter();
    if (task->live()) co_await commit_task(*core_, *task);
  }
  co_return report_task(*core_, id, task.get(), detail);
}

Async<std::string> Engine::abort(TaskId id, Error cause, Detail detail) {
  const std::shared_ptr<Task> task = core_->find(id);
  if (task) {
    co_await abort_running(*core_, task, cause);
    co_await task->turns.enter();  // A rollback on failure may be under way.
  }
  co_return report_task(*core_, id, task.get(), detail);
}

Async<std::string> Engine::cancel(TaskId id, Error cause) {
  const std::shared_ptr<Task> task = open_task(id, "running");
  if (!task->live()) {
    if (!task->progress && !task->wake) reject("task {} is {}, not running", id, name_of(task->state));
    interrupt(*core_, *task);
  }
  co_return co_await abort(id, cause, Detail::outcomes);
}

void Engine::renew(TaskId id) {
  if (const std::shared_ptr<Task> task = core_->find(id)) task->last_seen = core_->loop.now();
}

void Engine::abandon(TaskId id, const Error& cause) {
  const std::shared_ptr<Task> task = core_->find(id);
  if (task && !task->abandoned) spawn(abort_running(*core_, task, cause));
}

void Engine::abandon_all(const Error& cause) {
  const auto tasks = core_->tasks;
  for (const auto& entry : tasks) abandon(entry.first, cause);
}

Async<std::string> Engine::roll_back(TaskId id, Remedy remedy, Caller caller) {
  const std::shared_ptr<Task> task = open_task(id, "held");
  const Turnstile::Turn turn = co_await task->turns.enter();
  require_held(*task);
  co_await roll_back_held(*core_, *task, remedy, caller);
  if (!task->setback.empty()) co_await keep_held(*core_, *task);
  if (task->state == State::held) core_->announce(*task);
  co_return report_task(*core_, id, task.get(), Detail::summary);
}

Async<std::string> Engine::release(TaskId id, Remedy remedy, Caller caller) {
  const std::shared_ptr<Task> task = open_task(id, "held");
  const Turnstile::Turn turn = co_await task->turns.enter();
  require_held(*task);
  co_await release_held(*core_, *task, remedy, caller);
  if (task->state == State::held) core_->announce(*task);
  co_return report_task(*core_, id, task.get(), Detail::summary);
}

Async<std::string> Engine::read_devices(Selector selector, Invocation invocation, Caller caller,
                                        ReplyHook seen) {
  device::Job job = {.function = caller.library->function(invocation.function),
                     .arguments = std::move(invocation.arguments),
                     .library = caller.library,
                     .access = caller.access};
  if (job.function.kind != rollback::Kind::test)
    reject("f_{} does more than read, so it runs only in a task", job.function.name);
  job.function.timeout = invocation.timeout.value_or(job.function.timeout);
  if (caller.permit) caller.permit->check_region(region_of(selector, core_->inventory));
  const Names devices = select_committed(selector, core_->inventory);
  const network::Draft view(core_->inventory);
  FanOut fan_out(*core_, std::move(job), devices, [&](const std::string& name) { return view.device(name); });

  JsonWriter out;
  out.open('{').key("devices").open('[');
  const FanOut::Complete complete = [&](std::size_t index, device::Call& call) {
    if (fan_out.driver(index).needs_links()) call.links = describe_links(view, call.device);
  };
  const FanOut::Take take = [&](std::size_t index, device::Reply& reply) {
    if (seen) seen(devices[index], reply);
    out.open('{').key("name").string(devices[index]).key("outcome").string(name_of(reply.outcome));
    out.key("output").string(reply.output).key("message").string(reply.message).close('}');
    return true;
  };
  const FanOut::Indexes all = fan_out.all();
  co_await fan_out.ask(device::Action::read, all, complete, take);
  co_return out.close(']').close('}').take();
}

std::string Engine::report(TaskId id, Detail detail) const {
  return report_task(*core_, id, core_->find(id).get(), detail);
}

std::string Engine::report_tasks(const store::Page& page, bool open_only,
                                 const std::function<bool(const std::string&)>& shown) const {
  const std::vector<store::TaskRow> rows = open_only ? core_->store.open_tasks() : core_->store.tasks(page);
  JsonWriter out;
  out.open('{').key("tasks").open('[');
  for (const store::TaskRow& row : rows) {
    const std::shared_ptr<Task> task = core_->find(row.id);
    if (!shown || shown(row.summary)) out.raw(task ? summarize(*core_, *task, task->state) : row.summary);
  }
  out.close(']');
  if (!open_only && !rows.empty() && std::ssize(rows) == page.limit) out.key("next").number(rows.front().id);
  return out.close('}').take();
}

std::string Engine::report_history(std::string_view device) const {
  return engine::report_history(*core_, device);
}

Json Engine::report_locks() const { return core_->locks.report(); }

void Engine::visit_locks(const std::function<void(const Holding&)>& visit) const {
  core_->locks.visit_holders([&](TaskId id, Mode mode, std::span<const region::NameId> devices) {
    const std::shared_ptr<Task> task = core_->find(id);
    visit({id, mode, task && task->state == State::held, devices});
  });
}

Async<std::string> Engine::report_steps(TaskId id, std::size_t first, std::string containing) const {
  return engine::report_steps(*core_, id, first, std::move(containing));
}

const Caller* Engine::caller_of(TaskId id) const {
  const std::shared_ptr<Task> task = core_->find(id);
  return task ? &task->caller : nullptr;
}

std::map<std::string_view, std::size_t> Engine::count_open() const {
  std::map<std::string_view, std::size_t> counts;
  for (const State state : {State::waiting, State::running, State::held}) {
    counts[name_of(state)] =
        std::ranges::count(core_->tasks, state, [](const auto& entry) { return entry.second->state; });
  }
  return counts;
}

const network::Inventory& Engine::inventory() const { return core_->inventory; }

void Engine::set_rules(std::shared_ptr<network::Rulebook> rules) {
  if (rules == core_->rules) return;
  wake_rule_waiters(*core_);
  const bool had_none = std::exchange(core_->rules, std::move(rules)) == nullptr;
  if (!had_none) return;
  for (const auto& entry : core_->tasks) expose(*core_, *entry.second);
}

void Engine::add_observer(Observer observer) { core_->observers.push_back(std::move(observer)); }

void Engine::add_guard(Guard guard) { core_->guards.push_back(std::move(guard)); }

void Engine::add_listener(Listener listener) { core_->listeners.push_back(std::move(listener)); }

void Engine::set_policy(lock::Policy policy) {
  core_->locks.set_policy(policy);
  core_->deliver_verdicts();
}

}  // namespace interlock::engine
