#include "engine/exposure.hpp"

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

// Judges one move against the unfinished work of some of the other tasks.
class Hearing {
 public:
  Hearing(const Core& core, const Task& task, const network::Draft& next)
      : core_(core),
        next_(next),
        committed_(core.inventory),
        before_(task.exposure ? task.exposure->shown : committed_) {
    // What stays in doubt however long the task waits. Its own devices it knows, once it has moved them.
    const auto moved = [&](const Doubt& doubt) {
      const auto* const from = before_.find(doubt.subject, doubt.key);
      const auto* const to = next.find(doubt.subject, doubt.key);
      return from != to && (from == nullptr || to == nullptr || *from != *to);
    };
    for (const auto& [device, state] : core.doubted) lasting_.push_back({Subject::device, device, &state});
    if (task.exposure) add_uncertain(*task.exposure, lasting_);
    std::erase_if(lasting_, moved);
    for (const auto& [id, other] : core.tasks) {
      if (id != task.id && other->exposure && !other->options.dry_run && !task.options.dry_run)
        others.push_back(other.get());
    }
  }

  std::optional<std::string> judge(std::span<const Task* const> unfinished) const {
    std::vector<Doubt> doubts = lasting_;
    for (const Task* other : unfinished) add_exposed(*other->exposure, doubts);
    // What the task has taken over is its own now.
    const auto own = [&](const Doubt& doubt) { return next_.writes(doubt.subject).contains(doubt.key); };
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
  const network::Draft& next_;
  network::Draft committed_;
  const network::Draft& before_;
  std::vector<Doubt> lasting_;
};

// Whom to wait for. Throws if waiting cannot help.
std::vector<lock::Claim> obstacles(const Core& core, Task& task, const network::Draft& next) {
  const Hearing hearing(core, task, next);
  const auto breach = hearing.judge(hearing.others);
  if (!breach) return {};
  if (!task.options.override_rules.empty()) {
    task.overridden.push_back(*breach);
    return {};
  }
  if (const auto own = hearing.judge({})) fail(Error::Kind::refused, "it would break {}", *own);
  const std::vector<const Task*> blockers = hearing.blockers();
  const auto is_held = [](const Task* other) { return other->state == State::held; };
  if (is_held(&task) && std::ranges::any_of(blockers, is_held)) {
    fail(Error::Kind::refused, "while task {} is held, it would break {}",
         (*std::ranges::find_if(blockers, is_held))->id, *breach);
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
  while (core.rules) {
    const std::vector<lock::Claim> claims = obstacles(core, task, next);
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

void expose(Core& core, Task& task) {
  if (!core.rules || task.options.dry_run || !task.pinned) return;
  hold_own_work(core, task);
  Exposure& exposure = *task.exposure;
  exposure.shown = standing_writes(task);
  exposure.uncertain.clear();
  const TextSet settled = task.log.devices_in(Step::Role::settle);
  for (const auto& [device, last] : last_writes(task.log)) {
    const network::Record* const record = exposure.shown.device(device);
    if (!last.second->went_wrong() || record == nullptr || settled.contains(device)) continue;
    network::Record state = *record;
    state.attributes.patch(intended_by(task, task.log.steps()[last.first]));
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

void note_doubted(Core& core, std::string_view device, const network::Record* record) {
  if (!core.doubted.empty()) core.doubted.erase(std::string(device));
  const auto maybe = record != nullptr && record->notes.text().find(R"("maybe":)") != std::string::npos
                         ? record->notes.find("maybe")
                         : std::nullopt;
  if (!maybe) return;
  network::Record& state = core.doubted[std::string(device)] = *record;
  state.attributes.patch(network::Attributes::from_text(std::string(*maybe)));
}

}  // namespace interlock::engine
