#include "engine/remedies.hpp"

#include "engine/exposure.hpp"
#include "engine/selection.hpp"
#include "engine/settlement.hpp"
#include "engine/undoing.hpp"

namespace interlock::engine {
namespace {

struct Choice {
  Names devices;  // All that leave: also those that the task has only locked.
  Names written;
  bool last = false;  // Nothing that the task wrote stays behind.
};

Choice choose_devices(const Core& core, const Task& task, const Remedy& remedy) {
  const Names unsettled = unsettled_devices(task);
  Choice choice = {unsettled, unsettled, true};
  if (remedy.devices) {
    const region::Region region = region_of(*remedy.devices, core.inventory);
    const TextSet settled = task.log.devices_in(Step::Role::settle);
    choice.devices = task.draft.devices(region);
    std::ranges::copy_if(unsettled, std::back_inserter(choice.devices),
                         [&](const auto& name) { return region.contains(name); });
    sort_distinct(choice.devices);
    std::erase_if(choice.devices, [&](const std::string& device) {
      const network::Record* const record = task.draft.device(device);
      return !task.covers(device, Mode::shared) || settled.contains(device) ||
             (record != nullptr && !remedy.devices->filter.passes(record->attributes));
    });
    if (choice.devices.empty()) reject("{} matches no device that task {} holds", region.label(), task.id);
    require_whole_renames(task, choice.devices);
    choice.written.clear();
    std::ranges::set_intersection(choice.devices, unsettled, std::back_inserter(choice.written));
    choice.last = choice.written.size() == unsettled.size();
  }
  for (const auto& [device, borrower] : task.lent) {
    if (choice.last || std::ranges::binary_search(choice.devices, device)) {
      fail(Error::Kind::refused, "task {} has taken over {} from task {}, and must end first", borrower,
           device, task.id);
    }
  }
  return choice;
}

std::vector<rollback::Undo> plan_for(const Task& task, const Names& devices) {
  std::vector<rollback::Undo> plan = remaining_plan(task.log);
  for (rollback::Undo& undo : plan) {
    std::erase_if(undo.devices,
                  [&](const std::string& device) { return !std::ranges::binary_search(devices, device); });
  }
  std::erase_if(plan, [](const rollback::Undo& undo) { return undo.devices.empty(); });
  return plan;
}

// The devices that the plan cannot restore. Throws unless the remedy accepts that.
Names beyond_repair(const Task& task, const std::vector<rollback::Undo>& plan, const Remedy& remedy) {
  Names devices;
  for (const rollback::Undo& undo : plan) {
    const Step& step = task.log.steps()[undo.step];
    if (step.kind != rollback::Kind::irreversible) continue;
    if (!remedy.skip_irreversible) {
      fail(Error::Kind::failed, "{} cannot be undone on {}; --skip-irreversible undoes the rest", step.op,
           list_some(undo.devices));
    }
    devices.insert(devices.end(), undo.devices.begin(), undo.devices.end());
  }
  sort_distinct(devices);
  return devices;
}

// Where the rules will not let the devices go back together, they go one at a time, in any order that works.
Async<> run_plan_within_rules(Core& core, Task& task, Names devices, const Caller& caller) {
  std::optional<Error> refusal;
  const auto attempt = [&](const Names& some) -> Async<bool> {
    const std::vector<rollback::Undo> plan = plan_for(task, some);
    try {
      co_await run_plan(core, task, plan, caller);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::refused || !core.rules) throw;
      refusal = error;
      co_return false;
    }
    co_return true;
  };
  const bool together = co_await attempt(devices);
  while (!together && !devices.empty()) {
    Names left;
    for (const std::string& device : devices) {
      const Names one = all_names_of(task, device);
      const bool done = co_await attempt(one);
      if (!done) left.push_back(device);
    }
    if (left.size() == devices.size()) throw Error(*refusal);
    devices = std::move(left);
  }
}

// An override holds for one remedy. The audit trail keeps the reasons of all.
void take_override(Task& task, const Remedy& remedy) {
  task.overrides = !remedy.override_rules.empty();
  std::string& reasons = task.options.override_rules;
  if (task.overrides &&
      ("; " + reasons + "; ").find("; " + remedy.override_rules + "; ") == std::string::npos)
    reasons += (reasons.empty() ? "" : "; ") + remedy.override_rules;
}

Async<> settle_choice(Core& core, Task& task, const Choice& choice, std::string how, network::Draft& writes,
                      const Caller& caller) {
  Settlement settlement = {how, caller.user, choice.devices, writes};
  if (choice.last) settlement.ending = last_state(task, how);
  co_await settle(core, task, settlement);
}

}  // namespace

Async<> roll_back_held(Core& core, Task& task, const Remedy& remedy, const Caller& caller) {
  const Choice choice = choose_devices(core, task, remedy);
  task.interrupted = false;
  take_override(task, remedy);
  task.setback.clear();
  try {
    const std::vector<rollback::Undo> plan = plan_for(task, choice.written);
    const Names unrestored = beyond_repair(task, plan, remedy);
    // Also where there is nothing to undo, since the devices are about to take other tasks' writes.
    if (!remedy.assume_ended) co_await require_no_doubt(core, task, choice.written, caller);
    co_await run_plan_within_rules(core, task, choice.written, caller);
    task.progress.reset();
    network::Draft marks(core.inventory);
    mark_out_of_sync(task, unrestored, marks);
    co_await settle_choice(core, task, choice, "roll-back", marks, caller);
  } catch (const Error& error) {
    task.setback = error.what();
    expose(core, task);
  }
  task.progress.reset();
}

Async<> release_held(Core& core, Task& task, const Remedy& remedy, const Caller& caller) {
  const Choice choice = choose_devices(core, task, remedy);
  network::Draft writes = writes_to(core, standing_writes(task), choice.devices);
  mark_out_of_sync(task, choice.written, writes);
  take_override(task, remedy);
  task.setback.clear();
  co_await settle_choice(core, task, choice, "release", writes, caller);
}

}  // namespace interlock::engine
