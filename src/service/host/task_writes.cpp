// What a task writes to the data. Each edit is checked at once, and put on the queue as part of the task, so
// that it is committed or undone with that. One stage then makes them all.

#include "base/error.hpp"
#include "service/host/host.hpp"

namespace interlock::service {
namespace {

// For so long after a task commits, other requests wait to see its writes.
constexpr Duration kWritesFirst = std::chrono::seconds(5);

}  // namespace

Async<std::string> Host::submit_within(engine::TaskId task, Course course, std::string name,
                                       Request request) {
  engine::Transaction transaction = co_await server_.engine.enter(task);
  std::erase_if(drafts_, [&](const auto& other) {
    const std::string state =
        Json::parse(server_.engine.report(other.first, engine::Detail::summary)).at("state");
    return state != "running" && state != "waiting";
  });
  if (watching_.taken()) co_await watching_.enter();
  const std::shared_ptr<Draft> draft = drafts_.try_emplace(task, std::make_shared<Draft>()).first->second;
  const Store::Moment now = store_.now();
  const bool current = draft->state && draft->since.lock() == now;
  course.rehearsal = current ? *draft->state : store_.state();
  course.reads_devices = false;  // The task may hold them.
  std::string edit;
  const Request rehearse = [&](Work& work) {
    for (const std::string& earlier : std::span(draft->edits).first(current ? 0 : draft->edits.size()))
      work.edit(Edit::from_text(earlier, work.state.layers.data));
    request(work);
    edit = work.last_edit->to_text();
  };
  co_await stages_.run(course, name, rehearse);

  const engine::Names keys = {std::string(kQueuePrefix) + new_action_id(server_.loop.now())};
  const QueuedAction write = {
      .action = std::string(kTaskWrite), .node = fmt::format("task {}", task), .input = edit};
  std::vector<network::Change> changes = {{network::Change::Kind::add, network::Subject::resource, keys[0]}};
  changes[0].after.notes.set("action", write.to_text());
  co_await transaction.lock_resources(keys, engine::Mode::exclusive);
  co_await transaction.edit("data " + name, std::move(changes));
  draft->edits.push_back(std::move(edit));
  draft->state = course.rehearsal;
  draft->since = now;
  course.options.dry_run = transaction.options().dry_run;
  co_return answer_to(course);
}

Async<> Host::follow_writes() {
  try {
    Turnstile::Turn first = co_await watching_.enter();
    const Loop::Timer patience = server_.loop.after(kWritesFirst, [&] { first.reset(); });
    Course course = {server_.own_caller()};
    co_await run_actions(course, true);
    first.reset();
    course.queued = true;
    server_.engine.spawn(follow_alone(std::move(course), nullptr));
  } catch (const std::exception& error) {
    server_.log(fmt::format("services could not take in a task's writes: {}", error.what()));
  }
}

}  // namespace interlock::service
