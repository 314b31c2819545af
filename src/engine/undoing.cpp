#include "engine/undoing.hpp"

#include <ranges>

#include "engine/exposure.hpp"
#include "engine/fan_out.hpp"

namespace interlock::engine {
namespace {

using rollback::Kind;
using rollback::Undo;

// By step, the devices on which it has been undone.
std::map<std::size_t, TextSet> undone_devices(const Log& log) {
  std::map<std::size_t, TextSet> undone;
  for (const Step& step : log.steps()) {
    if (step.role != Step::Role::undo) continue;
    for (const Attempt& attempt : step.attempts) {
      if (succeeded(attempt.outcome)) undone[step.undoes].insert(attempt.device);
    }
  }
  return undone;
}

rollback::Done as_done(const Step& step) {
  if (step.role != Step::Role::work) return {};
  rollback::Done done = {step.kind, step.op, step.undo, to_text(step.arguments)};
  if (step.kind == Kind::edit || step.kind == Kind::observe) {
    for (const network::Change& change : step.changes) {
      for (std::string& device : change.devices()) done.effects.push_back({std::move(device)});
    }
    return done;
  }
  for (const Attempt& attempt : step.attempts) {
    if (step.kind == Kind::test || attempt.touched()) {
      done.effects.push_back({attempt.device, succeeded(attempt.outcome), attempt.idle});
    }
  }
  return done;
}

// The devices' records as they were when the task's work had reached `is_reached`, which is asked of each
// step and device from the last step back.
template <typename Test>
TextMap<std::optional<network::Record>> rewound(const Task& task, const Names& devices,
                                                const Test& is_reached) {
  TextMap<std::optional<network::Record>> records;
  for (const std::string& device : devices) {
    const network::Record* const record = task.draft.device(device);
    records[device] = record != nullptr ? std::optional(*record) : std::nullopt;
  }
  for (std::size_t step = task.log.steps().size(); step-- > 0;) {
    if (task.log.steps()[step].role != Step::Role::work) continue;
    for (const network::Change& change : task.log.steps()[step].changes | std::views::reverse) {
      const auto record = records.find(change.key);
      if (change.subject == network::Subject::device && record != records.end() &&
          !is_reached(step, change.key)) {
        change.revert(record->second);
      }
    }
  }
  return records;
}

// An undo reaches devices as its step did, even if the plan has by then restored their address or taken them
// out of the inventory.
TextMap<std::optional<network::Record>> records_after(const Task& task, std::size_t step,
                                                      const Names& devices) {
  return rewound(task, devices, [&](std::size_t earlier, const std::string&) { return earlier <= step; });
}

// The devices of one step of a plan, reached as that step reached them.
struct Targets {
  Targets(Core& core, const Task& task, std::size_t step, const Names& devices, const Caller& caller)
      : records(records_after(task, step, devices)),
        fan_out(core, job_of(task, task.log.steps()[step], caller), devices,
                [this](const std::string& device) { return &records.at(device).value(); }) {}

  TextMap<std::optional<network::Record>> records;
  FanOut fan_out;
};

std::size_t add_undo_step(Core& core, Task& task, const Undo& undo, const Caller& caller,
                          device::Outcome outcome) {
  const Step& done = task.log.steps()[undo.step];
  Step step = {.role = Step::Role::undo,
               .kind = done.kind,
               .op = done.undo,
               .by = caller.user,
               .at = core.loop.now(),
               .undoes = undo.step};
  step.add_devices(undo.devices, outcome);
  return task.log.add_step(std::move(step));
}

Async<> keep_rules_in_undo(Core& core, Task& task, const Undo& undo) {
  expose(core, task);  // Edits that were restored since the last move are no part of this one.
  network::Draft next = standing_writes(task);
  for (const network::Change& change : task.log.steps()[undo.step].changes) {
    if (std::ranges::binary_search(undo.devices, change.key)) next.revert(change);
  }
  // A device that the task found in doubt goes back to what it really was, which may be the other state.
  std::optional<network::Draft> otherwise;
  for (const std::string& device : undo.devices) {
    const network::Record* const record = next.device(device);
    if (record == nullptr || !record->notes.find("maybe")) continue;
    if (!otherwise) otherwise = next;
    otherwise->redo({.key = device, .after = {doubts_noted(*record)}});
  }
  if (otherwise) co_await admit_move(core, task, *otherwise);
  co_await admit_move(core, task, next);
}

Async<> undo_on_devices(Core& core, Task& task, const Undo& undo, const Caller& caller) {
  if (core.rules) co_await keep_rules_in_undo(core, task, undo);
  Targets targets(core, task, undo.step, undo.devices, caller);
  const std::vector<Attempt>& done = task.log.steps()[undo.step].attempts;
  const std::size_t step = add_undo_step(core, task, undo, caller, device::Outcome::not_attempted);
  const auto restored = attributes_to_restore(task, undo.step, undo.devices);
  const FanOut::Complete complete = [&](std::size_t /*index*/, device::Call& call) {
    const auto earlier = restored.find(call.device);
    if (is_users(targets.fan_out.job().function)) {
      call.restored = earlier != restored.end() ? earlier->second : call.record.attributes;
    }
    call.saved = std::ranges::lower_bound(done, call.device, {}, &Attempt::device)->saved;
  };
  const FanOut::Take take = [&](std::size_t index, device::Reply& reply) {
    task.log.attempt(step, index).commands = std::move(reply.commands);
    return succeeded(reply.outcome);
  };
  const std::function<void()> nothing = [] {};
  const FanOut::Indexes all = targets.fan_out.all();
  co_await targets.fan_out.write(task, step, device::Action::undo, all, complete, take, nothing);
  expose(core, task);
  if (const auto failures = describe_failures(task.log.steps()[step]))
    throw Error(Error::Kind::failed, *failures);
}

}  // namespace

std::vector<Undo> remaining_plan(const Log& log) {
  std::vector<rollback::Done> done;
  for (const Step& step : log.steps()) done.push_back(as_done(step));
  std::vector<Undo> plan = rollback::plan(done);
  const TextSet settled = log.devices_in(Step::Role::settle);
  std::map<std::size_t, TextSet> undone = undone_devices(log);
  for (Undo& undo : plan) {
    const TextSet& finished = undone[undo.step];
    std::erase_if(undo.devices,
                  [&](const auto& device) { return settled.contains(device) || finished.contains(device); });
  }
  std::erase_if(plan, [](const Undo& undo) { return undo.devices.empty(); });
  return plan;
}

Async<> require_no_doubt(Core& core, const Task& task, const Names& devices, const Caller& caller) {
  std::map<std::size_t, Names> doubtful;
  for (const auto& [device, last] : last_writes(task.log)) {
    if (last.second->outcome == device::Outcome::unknown && std::ranges::binary_search(devices, device))
      doubtful[last.first].push_back(device);
  }
  for (auto& [number, some] : doubtful) {
    sort_distinct(some);
    TextMap<std::string> operations;
    for (const std::string& device : some) operations[device] = operation_name(task, number);
    const Step& step = task.log.steps()[number];
    Targets targets(core, task, step.role == Step::Role::undo ? step.undoes : number, some, caller);
    co_await targets.fan_out.require_ended(operations);
  }
}

Async<> run_plan(Core& core, Task& task, const std::vector<Undo>& plan, const Caller& caller) {
  for (const Undo& undo : plan) {
    const Kind kind = task.log.steps()[undo.step].kind;
    if (!rollback::writes_device(kind)) {
      // The edits were never committed, so it is enough to note that they no longer stand.
      add_undo_step(core, task, undo, caller, device::Outcome::changed);
    } else if (kind != Kind::irreversible) {
      co_await undo_on_devices(core, task, undo, caller);
    }
  }
}

bool is_users(const device::Function& function) {
  return !function.run.empty() ||
         (function.kind == Kind::push && function.name != "push" && function.name != "sync_to");
}

TextMap<network::Attributes> attributes_to_restore(const Task& task, std::size_t step, const Names& devices) {
  const std::deque<Step>& steps = task.log.steps();
  if (steps[step].kind != Kind::push || !is_users(task.caller.library->function(steps[step].op))) return {};
  TextMap<std::size_t> last_run;
  for (std::size_t earlier = 0; earlier < step; ++earlier) {
    if (steps[earlier].role != Step::Role::work || steps[earlier].op != steps[step].op) continue;
    for (const Attempt& attempt : steps[earlier].attempts) last_run[attempt.device] = earlier;
  }
  const auto is_reached = [&](std::size_t earlier, const std::string& device) {
    const auto run = last_run.find(device);
    return run != last_run.end() && earlier <= run->second;
  };
  TextMap<network::Attributes> attributes;
  for (const auto& [device, record] : rewound(task, devices, is_reached)) {
    if (record) attributes[device] = attributes_for_driver(*record);
  }
  return attributes;
}

network::Draft standing_writes(const Task& task) {
  network::Draft draft = task.draft;
  const TextSet settled = task.log.devices_in(Step::Role::settle);
  const std::map<std::size_t, TextSet> undone = undone_devices(task.log);
  for (const auto& entry : undone | std::views::reverse) {
    for (const network::Change& change : task.log.steps()[entry.first].changes | std::views::reverse) {
      const Names devices = change.devices();
      const auto in = [&](const TextSet& set) {
        return std::ranges::any_of(devices, [&](const std::string& device) { return set.contains(device); });
      };
      if (in(entry.second) && !in(settled)) draft.revert(change);
    }
  }
  return draft;
}

TextMap<std::pair<std::size_t, const Attempt*>> last_writes(const Log& log) {
  TextMap<std::pair<std::size_t, const Attempt*>> last;
  for (std::size_t step = 0; step < log.steps().size(); ++step) {
    for (const Attempt& attempt : log.steps()[step].attempts) {
      if (attempt.touched()) last[attempt.device] = {step, &attempt};
    }
  }
  return last;
}

const network::Attributes& intended_by(const Task& task, const Step& step) {
  return task.caller.library->function(step.op).sets;
}

TextMap<network::Attributes> doubtful_attributes(const Task& task, const network::Draft& standing) {
  std::map<std::size_t, TextSet> undone = undone_devices(task.log);
  TextMap<network::Attributes> doubtful;
  for (std::size_t number = 0; number < task.log.steps().size(); ++number) {
    const Step& step = task.log.steps()[number];
    const TextSet& cleared = undone[step.role == Step::Role::undo ? step.undoes : number];
    for (const Attempt& attempt : step.attempts) {
      if (!attempt.touched() || !attempt.went_wrong() || cleared.contains(attempt.device)) continue;
      const network::Record* const record = standing.device(attempt.device);
      if (record == nullptr) continue;
      for (const auto& member : intended_by(task, step)) {
        if (record->attributes.find(member.name()).value_or("false") != member.value)
          doubtful[attempt.device].set(member.name(), member.value);
      }
    }
  }
  return doubtful;
}

device::Job job_of(const Task& task, const Step& step, const Caller& caller) {
  return {.function = task.caller.library->function(step.op),
          .arguments = step.arguments,
          .atomic = step.stage != Step::Stage::plain,
          .library = task.caller.library,
          .access = caller.access};
}

}  // namespace interlock::engine
