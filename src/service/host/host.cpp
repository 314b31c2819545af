#include "service/host/host.hpp"

#include "base/error.hpp"
#include "base/off_loop.hpp"
#include "service/kickers.hpp"

namespace interlock::service {
namespace {

constexpr std::size_t kMostRounds = 5000;
constexpr std::size_t kRoundsForEach = 20;  // Instance or action that waits at the start.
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
      stages_(server_.loop, server_.engine, store_, server_.is_simulated),
      subscriptions_({server_.loop, server_.engine.inventory(), server_.is_simulated, server_.own_caller,
                      [this](Request request, auto done) {
                        server_.engine.spawn(follow_event(std::move(request), std::move(done)));
                      }}) {
  server_.engine.add_observer(std::bind_front(&Host::observe, this));
  server_.engine.add_guard(std::bind_front(&Store::guard, &store_));
  if (!store_.in_use()) return;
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
    subscriptions_.follow(store_.state().layers.data);
    course.queued = true;
    server_.engine.spawn(follow_alone(std::move(course), nullptr));
  } catch (const std::exception& error) {
    server_.log(fmt::format("services did not resume: {}", error.what()));
  }
}

void Host::observe(engine::TaskId task, std::span<const engine::Written> written) {
  try {
    drafts_.erase(task);
    if (!stages_.observe(task) && store_.loaded()) return follow_task(written);
    if (std::ranges::any_of(written, &Subscriptions::concerns, &engine::Written::key))
      subscriptions_.follow(store_.state().layers.data);
  } catch (const std::exception& error) {
    server_.log(fmt::format("services could not follow task {}: {}", task, error.what()));
  }
}

void Host::follow_task(std::span<const engine::Written> written) {
  std::vector<std::string> devices;
  std::vector<std::string> writes;
  for (const auto& [subject, key] : written) {
    if (subject == network::Subject::device) devices.push_back(key);
    if (subject != network::Subject::resource) continue;
    if (key.starts_with(kQueuePrefix)) writes.push_back(key);
    if (!key.starts_with('/') && !key.starts_with(kPackagePrefix)) continue;
    // Packages have changed, or a person has released a stage that was held.
    store_.reset();
    return server_.engine.spawn(resume());
  }
  const tree::Node before = store_.state().layers.data;
  Course course;
  store_.follow_devices(devices);
  if (!devices.empty()) store_.add_watchers(store_.now()->marks, course.woken);
  for (const std::string& key : writes) store_.follow_action(key);
  if (!writes.empty()) server_.engine.spawn(follow_writes());
  if (devices.empty()) return;
  const std::vector<QueuedAction> kicks =
      data_kicks(*store_.state().catalog, before, store_.state().layers.data);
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

Async<> Host::follow_event(Request request, std::function<void(std::monostate)> committed) {
  try {
    Course course = {server_.own_caller()};
    co_await stages_.run(course, "listen", std::move(request));
    server_.engine.spawn(follow_alone(std::move(course), nullptr));
  } catch (const std::exception& error) {
    server_.log(fmt::format("a notification was lost: {}", error.what()));
  }
  committed({});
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
  std::size_t most = kMostRounds + kRoundsForEach * course.woken.size();
  if (course.queued)
    (course.rehearsal ? *course.rehearsal : store_.state()).queue.entries().each([&](const Shelf::Entry&) {
      most += kRoundsForEach;
    });
  for (std::size_t rounds = 0; !course.woken.empty() || course.queued; ++rounds) {
    if (rounds == most) {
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

std::string Host::answer_to(const Course& course) {
  JsonWriter out;
  course.changes.write(out.open('{'));
  out.key("dry_run").boolean(course.options.dry_run).key("actions").strings(course.actions);
  out.key("tasks").open('[');
  for (const engine::TaskId task : course.tasks) out.number(task);
  out.close(']');
  if (course.failure)
    out.key("failure").raw(
        to_text({{"kind", name_of(course.failure->kind())}, {"message", course.failure->what()}}));
  return out.close('}').take();
}

Async<std::string> Host::submit(Course course, std::string name, Request request, bool wait) {
  if (watching_.taken()) co_await watching_.enter();
  if (course.options.dry_run) course.rehearsal = store_.state();
  co_await stages_.run(course, std::move(name), std::move(request));
  try {
    if (wait || course.rehearsal) co_await follow(course);
  } catch (const Error& error) {
    // The request itself has committed, which an error would deny.
    course.failure = Error(Error::Kind::failed, error.what());
    co_return answer_to(course);
  }
  std::string answer = answer_to(course);
  if (!course.woken.empty() || course.queued) server_.engine.spawn(follow_alone(std::move(course), nullptr));
  co_return answer;
}

std::shared_ptr<const yang::Schema> Host::schema_of(const network::Attributes& device) {
  const auto name = device.get_text("device_type");
  const DeviceType* type = name && store_.in_use() ? store_.state().catalog->device_type(*name) : nullptr;
  return type != nullptr ? type->package->device_schema : nullptr;
}

Async<std::string> Host::ask(std::function<std::string(const State&)> question) {
  if (watching_.taken()) co_await watching_.enter();
  std::string answer;
  const std::function<void()> work = [&, state = store_.state()] { answer = question(state); };
  co_await off_loop(server_.loop, work);
  co_return answer;
}

}  // namespace interlock::service
