// Running the queue of post-actions and kickers' actions. An action leaves the queue only once its outcome is
// committed, so after a crash it runs again, with the same id.

#include <algorithm>

#include "base/error.hpp"
#include "base/off_loop.hpp"
#include "service/host/host.hpp"
#include "tree/document.hpp"
#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::service {

struct Errand {
  std::string id;
  QueuedAction action;
  std::shared_ptr<const Package> python;
  std::string error;
  bool done = false;
};

struct Errands {
  std::vector<std::shared_ptr<Errand>> started;
  std::function<void(std::monostate)> on_done;
};

namespace {

constexpr std::size_t kActionsAtOnce = 16;
constexpr Duration kActionTimeout = std::chrono::minutes(30);

bool deploys(const QueuedAction& action) {
  return action.action == "reactive-re-deploy" || action.action == "re-deploy" || action.action == "touch";
}

// Returns why it failed, if it did.
std::string run_python_action(PythonHosts& hosts, const Package& package, const device::Access& access,
                              const std::string& id, const QueuedAction& action) {
  try {
    const Json order = {{"callback", callback_name("action", action.action)},
                        {"id", id},
                        {"path", action.node},
                        {"input", Json::parse(action.input)}};
    const Json output = hosts.call(package, access, order, nullptr, kActionTimeout);
    const tree::Document document(output);
    if (action.result.empty() ||
        tree::to_boolean(tree::evaluate(xpath::Expression(action.result, "result-expr"), {document.root()})))
      return "";
    return fmt::format("its output does not meet {}: {}", action.result, to_text(output));
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace

// The actions of one instance, node or serializer run one at a time, oldest first.
std::vector<std::shared_ptr<Errand>> Host::due_actions(const State& state, std::size_t most,
                                                       bool only_writes) {
  std::vector<std::shared_ptr<Errand>> due;
  TextSet busy;
  std::erase_if(running_, [](const auto& one) { return one.second.expired(); });
  state.queue.entries().each([&](const Shelf::Entry& entry) {
    if (due.size() == most) return;
    QueuedAction action = QueuedAction::from_text(*entry.text);
    const bool writes = action.action == kTaskWrite;  // A task's writes fail together.
    if (!writes && (only_writes || !action.error.empty())) return;
    const std::string& lane = action.service.empty() ? action.node : action.service;
    const bool first = busy.insert(action.serializer.empty() ? lane : action.serializer).second;
    if (!first || !action.error.empty() || running_.contains(entry.name)) return;
    const Callback* callback = state.catalog->callback(callback_name("action", action.action));
    due.push_back(std::make_shared<Errand>(Errand{entry.name, std::move(action)}));
    if (callback != nullptr) due.back()->python = state.catalog->packages().at(callback->python->name);
  });
  return due;
}

Async<> Host::run_built_in(Course& course, Errand& errand) {
  const QueuedAction& action = errand.action;
  const Request change = [&](Work& work) {
    if (action.action == kTaskWrite) return work.make_task_writes(action.node);
    if (!work.state.instances.get(action.node).empty())
      work.order(action.node, {.deploy = action.action == "re-deploy"});
    if (!action.kicker.empty()) work.complete(errand.id, "");  // Saves a stage.
  };
  std::string function = action.action;
  std::ranges::replace(function, '-', '_');
  try {
    if (deploys(action) || action.action == kTaskWrite) {
      co_await stages_.run(course, action.action + " " + action.node, change);
      co_return;
    }
    const tree::Route route = parse_route(store_.state().layers.data, action.node);
    if (route.size() < 2 || !route[1].shape->fixed)
      reject("no package's Python defines the action {}", action.action);
    const Stages::Body body = [&](engine::Transaction& transaction) {
      return apply_to(transaction, {route[1].value}, function);
    };
    co_await stages_.in_task(course, action.action + " " + route[1].value, body);
  } catch (const std::exception& error) {
    errand.error = error.what();
  }
}

Async<> Host::run_python(std::shared_ptr<Errands> errands, std::shared_ptr<Errand> errand,
                         std::shared_ptr<const device::Access> access) {
  const std::function<void()> work = [&] {
    errand->error = run_python_action(stages_.python(), *errand->python, *access, errand->id, errand->action);
  };
  co_await off_loop(server_.loop, work);
  errand->done = true;
  if (errands->on_done) std::exchange(errands->on_done, nullptr)({});
}

// A dry run takes each action to succeed, and so shows what would follow from it.
Async<> Host::start_actions(Course& course, bool only_writes) {
  auto& started = course.errands->started;
  const auto due = due_actions(course.rehearsal ? *course.rehearsal : store_.state(),
                               kActionsAtOnce - started.size(), only_writes);
  for (const std::shared_ptr<Errand>& errand : due) {
    course.actions.push_back(errand->action.action + " " + errand->action.node);
    started.push_back(errand);
    if (course.rehearsal) continue;
    running_[errand->id] = errand;
    if (errand->python) server_.engine.spawn(run_python(course.errands, errand, course.caller.access));
  }
  for (const std::shared_ptr<Errand>& errand : due) {
    if (!errand->python && (!course.rehearsal || deploys(errand->action)))
      co_await run_built_in(course, *errand);
    errand->done |= course.rehearsal || !errand->python;
  }
}

// Returns once any has ended and is recorded, so that a slow one holds up no other instance.
Async<> Host::run_actions(Course& course, bool only_writes) {
  if (!course.errands) course.errands = std::make_shared<Errands>();
  co_await start_actions(course, only_writes);
  auto& started = course.errands->started;
  course.queued = !started.empty();
  if (started.empty()) co_return;
  if (std::ranges::none_of(started, &Errand::done)) {
    Pending<> any(server_.loop);
    course.errands->on_done = any.deliverer();
    co_await any;
  }
  std::vector<std::shared_ptr<Errand>> ended;
  std::ranges::copy_if(started, std::back_inserter(ended), &Errand::done);
  std::erase_if(started, [](const auto& errand) { return errand->done; });
  for (const std::shared_ptr<Errand>& errand : ended) {
    if (errand->error.empty() || course.failure) continue;
    course.failure =
        Error(Error::Kind::failed, fmt::format("the action {} on {} failed: {}", errand->action.action,
                                               errand->action.node, errand->error));
  }
  const Request complete = [&](Work& work) {
    for (const std::shared_ptr<Errand>& errand : ended) work.complete(errand->id, errand->error);
  };
  co_await stages_.run(course, "record actions", complete);
}

}  // namespace interlock::service
