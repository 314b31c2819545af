// What a Work does to the queue of actions.

#include "base/error.hpp"
#include "service/nano/planner.hpp"
#include "service/work.hpp"

namespace interlock::service {
namespace {

QueuedAction queued_as(const State& state, const std::string& id) {
  if (state.queue.get(id).empty()) fail(Error::Kind::not_found, "the queue has no action {}", id);
  return QueuedAction::from_text(state.queue.get(id));
}

}  // namespace

std::string Work::enqueue(const QueuedAction& action) {
  std::string id = new_action_id(outside.now);
  state.queue.set(id, action.to_text());
  return id;
}

void Work::complete(const std::string& id, const std::string& error) {
  if (state.queue.get(id).empty()) return;
  QueuedAction action = queued_as(state, id);
  action.error = error;
  ++action.attempts;
  // A post-action that its plan has overtaken must not be retried, since its opposite has run or will.
  bool wanted = action.service.empty();
  alter(action.service, [&](Instance& instance) {
    wanted = set_action_status(instance, id, error.empty() ? "reached" : "failed");
  });
  state.queue.set(id, error.empty() || !wanted ? "" : action.to_text());
  if (!action.service.empty()) woken.insert(action.service);
}

void Work::retry(const std::string& id) {
  QueuedAction action = queued_as(state, id);
  action.error.clear();
  state.queue.set(id, action.to_text());
  alter(action.service, [&](Instance& instance) { set_action_status(instance, id, "init"); });
}

void Work::skip(const std::string& id) {
  const QueuedAction action = queued_as(state, id);
  if (action.error.empty()) reject("the action {} has not failed", id);
  if (action.action == kTaskWrite) take_task_writes(action.node);
  complete(id, "");
}

std::vector<QueuedAction> Work::take_task_writes(const std::string& task) {
  std::vector<QueuedAction> writes;
  const Shelf queue = state.queue;
  queue.entries().each([&](const Shelf::Entry& entry) {
    if (entry.text->find(kTaskWrite) == std::string::npos) return;
    QueuedAction action = QueuedAction::from_text(*entry.text);
    if (action.action != kTaskWrite || action.node != task) return;
    writes.push_back(std::move(action));
    state.queue.set(entry.name, "");
  });
  return writes;
}

void Work::make_task_writes(const std::string& task) {
  for (const QueuedAction& write : take_task_writes(task))
    edit(Edit::from_text(write.input, state.layers.data));
}

}  // namespace interlock::service
