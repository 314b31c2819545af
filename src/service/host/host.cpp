#include "service/host/host.hpp"

#include "base/error.hpp"
#include "service/kickers.hpp"

namespace interlock::service {
namespace {

constexpr int kMostRounds = 5000;
constexpr Duration kFirstPause = std::chrono::milliseconds(250);
constexpr Duration kLongestPause = std::chrono::minutes(10);
constexpr std::string_view kCutShort = "the server stopped while the task was running";

bool is_held(const std::string& report) { return Json::parse(report).value("state", "") == "held"; }

// The stages that the last server left unfinished.
std::vector<engine::TaskId> orphans_of(const engine::Engine& engine) {
  std::vector<engine::TaskId> found;
  const Json open = Json::parse(engine.report_tasks({}, true));
  for (const Json& task : open.at("tasks")) {
    const bool cut_short = !task.contains("failure") || task["failure"].value("message", "") == kCutShort;
    if (cut_short && task.value("name", "").starts_with(kStagePrefix))
      found.push_back(task.at("id").get<engine::TaskId>());
  }
  return found;
}

}  // namespace

Host::Host(Server server)
    : server_(std::move(server)),
      store_(server_.engine.inventory()),
      stages_(server_.loop, server_.engine, store_, server_.is_simulated) {
  server_.engine.add_observer(std::bind_front(&Host::observe, this));
  server_.engine.add_guard(std::bind_front(&Store::guard, &store_));
  if (!store_.has_packages()) return;
  server_.engine.spawn(undo_orphans(orphans_of(server_.engine), kFirstPause));
  server_.engine.spawn(resume());
}

// A rollback stops at a device whose last operation may still be running, so it is tried again for a while.
Async<> Host::undo_orphans(std::vector<engine::TaskId> tasks, Duration pause) {
  const Error cause(Error::Kind::failed, std::string(kCutShort));
  const engine::Remedy everything;
  std::vector<engine::TaskId> left;
  for (const engine::TaskId task : tasks) {
    try {
      std::string report = co_await server_.engine.abort(task, cause, engine::Detail::summary);
      if (!is_held(report)) continue;
      engine::Caller caller = server_.own_caller();
      report = co_await server_.engine.roll_back(task, everything, std::move(caller));
      if (is_held(report)) left.push_back(task);
    } catch (const std::exception& error) {
      server_.log(fmt::format("task {} was not rolled back: {}", task, error.what()));
    }
  }
  if (left.empty() || pause > kLongestPause) co_return;
  next_undoing_ =
      server_.loop.after(pause, [this, left, pause] { server_.engine.spawn(undo_orphans(left, 2 * pause)); });
}

Async<> Host::resume() {
  const Request watch_all = [](Work& work) {
    work.state.instances.entries().each([&](const Shelf::Entry& entry) {
      if (!Instance::is_plain(*entry.text)) work.watch(entry.name);
    });
  };
  try {
    Turnstile::Turn turn = co_await watching_.enter();
    Course course = {server_.own_caller()};
    co_await stages_.run(course, "watch", watch_all);
    turn.reset();

    course.queued = true;
    server_.engine.spawn(follow_alone(std::move(course), nullptr));
  } catch (const std::exception& error) {
    server_.log(fmt::format("services did not resume: {}", error.what()));
  }
}

void Host::observe(engine::TaskId task, std::span<const engine::Written> written) {
  try {
    if (!stages_.observe(task) && store_.loaded()) follow_task(written);
  } catch (const std::exception& error) {
    server_.log(fmt::format("services could not follow task {}: {}", task, error.what()));
  }
}

void Host::follow_task(std::span<const engine::Written> written) {
  std::vector<std::string> devices;
  for (const auto& [subject, key] : written) {
    if (subject == network::Subject::device) devices.push_back(key);
    const bool ours =
        key.starts_with('/') || key.starts_with(kPackagePrefix) || key.starts_with(kQueuePrefix);
    if (subject != network::Subject::resource || !ours) continue;
    // Packages have changed, or a person has released a stage that was held.
    store_.reset();
    return server_.engine.spawn(resume());
  }
  if (devices.empty()) return;
  const tree::Node before = store_.state().layers.data;
  store_.follow_devices(devices);
  Course course;
  store_.add_watchers(store_.now()->marks, course.woken);
  const std::vector<QueuedAction> kicks = data_kicks(before, store_.state().layers.data);
  if (course.woken.empty() && kicks.empty()) return;
  course.caller = server_.own_caller();
  server_.engine.spawn(follow_alone(std::move(course), [kicks](Work& work) {
    for (const QueuedAction& kick : kicks) work.enqueue(kick);
  }));
}

Async<> Host::follow_alone(std::optional<Course> course, Request first) {
  try {
    if (first) co_await stages_.run(*course, "kick", first);
    co_await follow(*course);
    if (course->failure) server_.log(course->failure->what());
  } catch (const std::exception& error) {
    server_.log(fmt::format("services could not go on: {}", error.what()));
  }
}

// Instances go together, for speed, unless one of them fails.
Async<> Host::wake(Course& course, std::vector<std::string> paths) {
  const Request all = [&](Work& work) {
    for (const std::string& path : paths) work.wake(path);
  };
  std::optional<Error> failure;
  try {
    co_await stages_.run(course, "advance " + list_some(paths, 1), all);
    co_return;
  } catch (const Error& error) {
    failure = error;
  }
  const bool held = failure->kind() == Error::Kind::held;
  if (paths.size() > 1 && !held) {
    const auto middle = paths.begin() + static_cast<std::ptrdiff_t>(paths.size() / 2);
    std::vector<std::string> second(middle, paths.end());
    paths.erase(middle, paths.end());
    co_await wake(course, std::move(paths));
    co_await wake(course, std::move(second));
    co_return;
  }
  if (!course.failure)
    course.failure = Error(held ? Error::Kind::held : Error::Kind::failed,
                           fmt::format("{} could not advance: {}", paths[0], failure->what()));
  const Request note = [&](Work& work) { work.record_failure(paths[0], failure->what()); };
  if (!held) co_await stages_.run(course, "record a failure", note);
}

Async<> Host::follow(Course& course) {
  for (int rounds = 0; !course.woken.empty() || course.queued; ++rounds) {
    if (rounds == kMostRounds) {
      fail(Error::Kind::failed, "services and kickers still wake each other after {} stages", rounds);
    }
    if (course.woken.empty()) {
      co_await run_actions(course);
      continue;
    }
    std::vector<std::string> paths(course.woken.begin(), course.woken.end());
    course.woken.clear();
    co_await wake(course, std::move(paths));
  }
}

Async<std::string> Host::submit(Course course, std::string name, Request request, bool wait) {
  if (watching_.taken()) co_await watching_.enter();
  if (course.options.dry_run) course.rehearsal = store_.state();
  co_await stages_.run(course, std::move(name), std::move(request));
  if (wait || course.rehearsal) co_await follow(course);
  JsonWriter out;
  course.changes.write(out.open('{'));
  out.key("dry_run")
      .boolean(course.options.dry_run)
      .key("actions")
      .strings(course.actions)
      .key("tasks")
      .open('[');
  for (const engine::TaskId task : course.tasks) out.number(task);
  out.close(']');
  if (course.failure)
    out.key("failure").raw(
        to_text({{"kind", name_of(course.failure->kind())}, {"message", course.failure->what()}}));
  if (!course.woken.empty() || course.queued) server_.engine.spawn(follow_alone(std::move(course), nullptr));
  co_return out.close('}').take();
}

Async<std::string> Host::ask(std::function<std::string(const State&)> question) {
  std::string answer;
  const std::function<void()> work = [&, state = store_.state()] { answer = question(state); };
  co_await off_loop(server_.loop, work);
  co_return answer;
}

}  // namespace interlock::service
