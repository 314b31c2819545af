// Running the queue of post-actions and kickers' actions. An action leaves the queue only once its outcome is
// committed, so after a crash it runs again, with the same id.

#include <thread>

#include "base/error.hpp"
#include "service/host/host.hpp"
#include "tree/document.hpp"
#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::service {

struct Host::Running {
  std::string id;
  QueuedAction action;
  const Package* python = nullptr;
  std::string error;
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

// An instance's actions run one at a time, oldest first.
std::vector<Host::Running> Host::due_actions(const State& state) {
  std::vector<Running> due;
  TextSet busy;
  state.queue.entries().each([&](const Shelf::Entry& entry) {
    if (due.size() == kActionsAtOnce) return;
    QueuedAction action = QueuedAction::from_text(*entry.text);
    if (!action.error.empty() || !busy.insert(action.service.empty() ? action.node : action.service).second ||
        running_.contains(entry.name))
      return;
    const Callback* callback = state.catalog->callback(callback_name("action", action.action));
    due.push_back({entry.name, std::move(action), callback != nullptr ? callback->python : nullptr});
  });
  return due;
}

Async<> Host::run_built_in(Course& course, Running& running) {
  const QueuedAction& action = running.action;
  const Request deploy = [&](Work& work) {
    if (!work.state.instances.get(action.node).empty())
      work.order(action.node, {.deploy = action.action == "re-deploy"});
  };
  std::string function = action.action;
  std::ranges::replace(function, '-', '_');
  try {
    if (deploys(action)) {
      co_await stages_.run(course, action.action + " " + action.node, deploy);
      co_return;
    }
    const tree::Route route = parse_route(store_.state().layers.data, action.node);
    if (route.size() != 2 || !route[1].shape->fixed)
      reject("no package's Python defines the action {}", action.action);
    const Stages::Body body = [&](engine::Transaction& transaction) {
      return apply_to(transaction, {route[1].value}, function);
    };
    co_await stages_.in_task(course, action.action + " " + route[1].value, body);
  } catch (const Error& error) {
    running.error = error.what();
  }
}

Async<> Host::run_actions(Course& course) {
  const State state = course.rehearsal ? *course.rehearsal : store_.state();
  std::vector<Running> due = due_actions(state);
  course.queued = !due.empty();
  if (due.empty()) co_return;
  for (const Running& running : due) {
    course.actions.push_back(running.action.action + " " + running.action.node);
    if (!course.rehearsal) running_.insert(running.id);
  }
  const std::function<void()> run_python = [&] {
    std::vector<std::jthread> threads;
    for (Running& one : due) {
      if (one.python == nullptr) continue;
      threads.emplace_back([&] {
        one.error =
            run_python_action(stages_.python(), *one.python, *course.caller.access, one.id, one.action);
      });
    }
  };
  // A dry run takes each action to succeed, and so shows what would follow from it.
  if (!course.rehearsal) co_await off_loop(server_.loop, run_python);
  for (Running& running : due) {
    if (running.python == nullptr && (!course.rehearsal || deploys(running.action)))
      co_await run_built_in(course, running);
    if (running.error.empty() || course.failure) continue;
    course.failure =
        Error(Error::Kind::failed, fmt::format("the action {} on {} failed: {}", running.action.action,
                                               running.action.node, running.error));
  }
  const Request complete = [&](Work& work) {
    for (const Running& running : due) work.complete(running.id, running.error);
  };
  std::exception_ptr failure;
  try {
    co_await stages_.run(course, "record actions", complete);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  for (const Running& running : due) running_.erase(running.id);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace interlock::service
