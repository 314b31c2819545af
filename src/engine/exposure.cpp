#include "engine/exposure.hpp"

#include "base/breath.hpp"
#include "engine/locking.hpp"
#include "engine/undoing.hpp"
#include "region/resource.hpp"

namespace interlock::engine {
namespace {

using network::Doubt;
using network::Subject;

constexpr std::array kRuled = {Subject::device, Subject::link};

// A task that exposes anything holds this, and those that wait on a rule ask for it. So the lock table sees
// the whole wait graph, and times these waits too.
lock::Claim claim_on_work_of(TaskId task, Mode mode) {
  return {
      region::Region::from_names({region::resource_name(fmt::format("unfinished work of task {}", task))}),
      mode};
}

void hold_own_work(Core& core, Task& task) {
  if (task.exposure) return;
  task.exposure.emplace(core.inventory);
  if (task.options.dry_run) return;
  core.locks.grant(task.id, {claim_on_work_of(task.id, Mode::exclusive)}, core.loop.now());
  core.deliver_verdicts();
}

void add_uncertain(const Exposure& exposure, std::vector<Doubt>& doubts) {
  for (const auto& [subject, key, state] : exposure.uncertain)
    doubts.push_back({subject, key, state ? &*state : nullptr});
}

void add_exposed(const Exposure& exposure, std::vector<Doubt>& doubts) {
  for (const Subject subject : kRuled) {
    for (const auto& [key, state] : exposure.shown.writes(subject))
      doubts.push_back({subject, key, state ? &*state : nullptr});
  }
  add_uncertain(exposure, doubts);
}

// The state that a record's own note says it may be in, if any.
std::optional<network::Record> other_state(const network::Record* record) {
  if (record == nullptr || record->notes.text().find(R"("maybe":)") == std::string::npos) return std::nullopt;
  const network::Attributes maybe = doubts_noted(*record);
  if (maybe.empty()) return std::nullopt;
  network::Record state = *record;
  state.attributes.patch(maybe);
  return state;
}

// Judges one move against the unfinished work of some of the other tasks.
class Hearing {
 public:
  Hearing(const Core& core, const Task& task, const network::Draft& before, const network::Draft& next)
      : core_(core), task_(task), before_(before), next_(next) {
    // What stays in doubt however long the task waits. Its own devices it knows, once it has moved them.
    const auto moved = [&](const Doubt& doubt) {
      const auto* const from = before_.find(doubt.subject, doubt.key);
      const auto* const to = next.find(doubt.subject, doubt.key);
      return from != to && (from == nullptr || to == nullptr || *from != *to);
    };
    if (task.exposure) add_uncertain(*task.exposure, lasting_);
    std::erase_if(lasting_, moved);
    // A doubt that a record notes outlasts edits, and comes along in a take-over.
    for (const auto& [device, state] : core.doubted) {
      if (!next.writes(Subject::device).contains(device))
        lasting_.push_back({Subject::device, device, &state});
    }
    for (const auto& [device, record] : next.writes(Subject::device)) {
      if (auto state = other_state(record ? &*record : nullptr))
        lasting_.push_back({Subject::device, device, &noted_.emplace_back(*std::move(state))});
    }
    for (const auto& [id, other] : core.tasks) {
      if (id != task.id && other->exposure && !other->options.dry_run && !task.options.dry_run)
        others.push_back(other.get());
    }
  }

  std::optional<std::string> judge(std::span<const Task* const> unfinished) const {
    std::vector<Doubt> doubts = lasting_;
    for (const Task* other : unfinished) add_exposed(*other->exposure, doubts);
    // What the task has taken over is its own now, and what it has lent is not.
    const auto own = [&](const Doubt& doubt) {
      return next_.writes(doubt.subject).contains(doubt.key) && !task_.lent.contains(doubt.key);
    };
    doubts.erase(std::remove_if(doubts.begin() + lasting_.size(), doubts.end(), own), doubts.end());
    return core_.rules->judge(before_, next_, doubts);
  }

  // A least set of the others whose ending would clear the way, of tasks that are getting on if possible.
  std::vector<const Task*> blockers() const {
    std::vector<const Task*> candidates = others;
    std::ranges::stable_partition(candidates,
                                  [](const Task* other) { return other->state != State::running; });
    std::vector<const Task*> harmless;
    std::vector<const Task*> blocking;
    for (const Task* other : candidates) {
      harmless.push_back(other);
      if (!judge(harmless)) continue;
      harmless.pop_back();
      blocking.push_back(other);
    }
    return blocking;
  }

  std::vector<const Task*> others;

 private:
  const Core& core_;
  const Task& task_;
  const network::Draft& before_;
  const network::Draft& next_;
  std::list<network::Record> noted_;
  std::vector<Doubt> lasting_;
};

// Whom to wait for. Throws if waiting cannot help, or is not allowed.
std::vector<lock::Claim> obstacles(Task& task, const Hearing& hearing, bool may_wait) {
  const auto breach = hearing.judge(hearing.others);
  if (!breach) return {};
  if (task.overrides) {
    task.overridden.push_back(*breach);
    return {};
  }
  if (const auto own = hearing.judge({})) fail(Error::Kind::refused, "it would break {}", *own);
  const std::vector<const Task*> blockers = hearing.blockers();
  for (const Task* other : blockers) {
    // The locks of a task that is being taken over make nobody wait.
    if (!may_wait || (task.state == State::held && other->state == State::held) ||
        other->id == task.options.takes_over)
      fail(Error::Kind::refused, "while task {} is {}, it would break {}", other->id, name_of(other->state),
           *breach);
  }
  task.rule_in_the_way = *breach;
  std::vector<lock::Claim> claims;
  claims.reserve(blockers.size());
  for (const Task* other : blockers) claims.push_back(claim_on_work_of(other->id, Mode::shared));
  return claims;
}

}  // namespace

Async<> admit_move(Core& core, Task& task, const network::Draft& next) {
  const Time deadline = core.loop.now() + task.options.lock_timeout;
  const network::Draft committed(core.inventory);
  while (core.rules) {
    const network::Draft& before = task.exposure ? task.exposure->shown : committed;
    if (!core.rules->prepare(before, next)) {
      co_await breath(core.loop);
      continue;
    }
    const std::vector<lock::Claim> claims = obstacles(task, Hearing(core, task, before, next), true);
    if (claims.empty()) break;
    const std::optional<lock::Verdict> verdict = co_await await_verdict(core, task, claims, deadline);
    const std::string rule = std::exchange(task.rule_in_the_way, {});
    if (task.interrupted) fail(Error::Kind::failed, "it was cancelled");
    if (verdict && verdict->kind != lock::Verdict::Kind::granted) throw denial(core, task, *verdict, rule);
  }
  if (!core.rules) co_return;
  hold_own_work(core, task);
  // Until the move has ended, each record may be in either state.
  Exposure& exposure = *task.exposure;
  for (const Subject subject : kRuled) {
    for (const auto& [key, state] : exposure.shown.writes(subject)) {
      const network::Record* const to = next.find(subject, key);
      if (to == nullptr ? state.has_value() : state != *to)
        exposure.uncertain.push_back({subject, key, state});
    }
  }
  exposure.shown = next;
}

void admit_part(Core& core, Task& task, const network::Draft& writes) {
  if (!core.rules) return;
  TextSet acted_on;
  for (const Task* each = &task; each != nullptr;
       each = core.find(each->options.takes_over.value_or(0)).get()) {
    for (const Step& step : each->log.steps()) {
      if (!writes_device(step.kind)) continue;
      for (const auto& member : intended_by(*each, step)) acted_on.insert(member.name());
    }
  }
  network::Draft before(core.inventory);
  for (const auto& [device, record] : writes.writes(Subject::device)) {
    if (!record) continue;
    network::Change acted = {.key = device};
    for (const std::string& name : acted_on)
      acted.after.attributes.set(name, record->attributes.find(name).value_or("null"));
    before.redo(acted);
  }
  Hearing hearing(core, task, before, writes);
  if (task.exposure) hearing.others.push_back(&task);  // What stays behind may still end either way.
  obstacles(task, hearing, false);
}

void expose(Core& core, Task& task) {
  if (!core.rules || task.options.dry_run || !task.pinned) return;
  hold_own_work(core, task);
  Exposure& exposure = *task.exposure;
  exposure.shown = standing_writes(task);
  exposure.uncertain.clear();
  const TextSet settled = task.log.devices_in(Step::Role::settle);
  for (const auto& [device, attributes] : doubtful_attributes(task, exposure.shown)) {
    if (settled.contains(device)) continue;
    network::Record state = *exposure.shown.device(device);
    state.attributes.patch(attributes);
    exposure.uncertain.push_back({Subject::device, device, std::move(state)});
  }
  wake_rule_waiters(core);
}

void wake_rule_waiters(Core& core) {
  if (!core.rules) return;
  for (const auto& [id, task] : core.tasks) {
    if (!task->rule_in_the_way.empty()) stop_waiting(core, *task);
  }
}

network::Attributes doubts_noted(const network::Record& record) {
  return network::Attributes::from_text(std::string(record.notes.find("maybe").value_or("{}")));
}

void note_doubted(Core& core, std::string_view device, const network::Record* record) {
  if (!core.doubted.empty()) core.doubted.erase(std::string(device));
  if (auto state = other_state(record)) core.doubted[std::string(device)] = *std::move(state);
}

}  // namespace interlock::engine
