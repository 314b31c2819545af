// What must be so whenever a call reaches a device, or a device changes.

#include <charconv>

#include "tests/simulation/checker.hpp"

namespace interlock::simulation {
namespace {

using device::Action;

// An operation is named "tTASK-sSTEP-...".
std::pair<TaskId, std::size_t> task_and_step(const std::string& operation) {
  std::pair<TaskId, std::size_t> found;
  const char* const end = operation.data() + operation.size();
  std::from_chars(std::from_chars(operation.data() + 1, end, found.first).ptr + 2, end, found.second);
  return found;
}

}  // namespace

void Checker::called(const device::Job& job, std::size_t cap) {
  if (job.action != Action::perform && job.action != Action::undo && job.action != Action::confirm) return;
  const auto [task, number] = task_and_step(job.calls.at(0).operation);
  Account& account = accounts_[task];
  chronicle_.require(!account.terms.dry_run, kNoPretending, "task {} is a dry run, and writes to a device",
                     task);
  chronicle_.require(number < account.steps.size(), kIntentFirst, "step {} of task {} is not on the disk",
                     number, task);
  if (chronicle_.breach) return;
  const Step& step = account.steps[number];
  if (job.action == Action::confirm) {
    chronicle_.count("devices: atomic pushes confirmed");
    chronicle_.require(step.decided, kIntentFirst,
                       "task {} confirms a push before the decision is on the disk", task);
    return;
  }

  chronicle_.require(job.calls.size() <= (step.answers.empty() ? 1 : cap), kBlastRadius,
                     "task {} writes to {} devices at once, after {}", task, job.calls.size(),
                     step.answers.size());
  const bool undoes = job.action == Action::undo;
  chronicle_.require(!step.went_wrong || (account.terms.has_budget && !undoes), kBlastRadius,
                     "step {} of task {} goes on after a failure", number, task);
  chronicle_.require(!undoes || account.terms.may_undo, kContainment, "task {} is rolled back unasked", task);
  if (account.library.empty()) account.library = job.library->digest();
  chronicle_.require(account.library == job.library->digest(), kRollback,
                     "task {} has not kept the functions that it started with", task);
  if (undoes) undoings_.insert(job.calls[0].operation);
  for (const device::Call& call : job.calls) check_write(job, call);
}

bool Checker::is_undoing() const {
  return std::ranges::any_of(units_, [this](const auto& unit) {
    return unit.second.running && undoings_.contains(unit.second.running->name);
  });
}

void Checker::check_write(const device::Job& job, const device::Call& call) {
  const auto [task, number] = task_and_step(call.operation);
  Account& account = accounts_[task];
  const auto intent = account.steps[number].intents.find(call.device);
  chronicle_.require(intent != account.steps[number].intents.end(), kIntentFirst,
                     "{} starts on {}, and is not on the disk", call.operation, call.device);
  if (chronicle_.breach) return;
  chronicle_.require(job.action == Action::undo || intent->second == call.saved, kIntentFirst,
                     "{} starts on {}, and what was saved is not on the disk", call.operation, call.device);
  chronicle_.require(job.action == Action::undo || !account.failed_on.contains(call.device), kBlastRadius,
                     "task {} writes to {} again after it failed there", task, call.device);

  use(task, call.device, true);
  account.durable_uses[call.device].writes = true;
  const std::string_view name = unit_of(call.record);
  const auto known = units_.find(name);
  const Unit& unit = known != units_.end() ? known->second : Unit();
  if (unit.running) {
    chronicle_.require(false, kInDoubt, "{} starts on {} while {} is running there", call.operation,
                       call.device, unit.running->name);
  }
  if (job.action == Action::undo) return;
  const auto renamed =
      std::ranges::find(account.found, name, [](const auto& found) { return found.first.second; });
  account.found.try_emplace({call.device, std::string(name)},
                            renamed != account.found.end() ? renamed->second : unit.state);
}

void Checker::answered(const device::Call& call, const device::Reply& reply) {
  if (chronicle_.breach) return;
  const auto [task, number] = task_and_step(call.operation);
  Account& account = accounts_[task];
  account.steps[number].answers[call.device] = reply.outcome;
  account.touched |= !reply.untouched;
  if (succeeded(reply.outcome)) return;
  account.steps[number].went_wrong = true;
  account.failed_on.insert(call.device);
}

bool Checker::serves(const std::string& spine) const {
  const auto unit = units_.find(unit_of(contents_.devices().at(spine)));
  return unit == units_.end() || unit->second.state[Unit::drained].empty();
}

// The rules hold at first, so they must hold of the hardware at every moment.
void Checker::devices_changed() {
  if (rules_.two_spines_serve) {
    const auto serving =
        std::ranges::count_if(kSpines, [this](const std::string& spine) { return serves(spine); });
    if (serving == 2) chronicle_.count("rules: moments with no spine to spare");
    chronicle_.require(serving >= 2, kRulesHold, "only {} of the spines serve", serving);
  }
  chronicle_.require(
      !rules_.hosts_have_a_spine || ((serves("s1") || serves("s2")) && (serves("s3") || serves("s4"))),
      kRulesHold, "a host is cut off");
}

}  // namespace interlock::simulation
