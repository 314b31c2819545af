// Who has used which name, and what each may therefore see.

#include "tests/simulation/checker.hpp"

namespace interlock::simulation {

bool Checker::borrows(TaskId borrower, TaskId lender) {
  while (borrower != 0 && borrower != lender) borrower = accounts_[borrower].terms.takes_over;
  return borrower != 0;
}

void Checker::use(TaskId task, const std::string& name, bool writes) {
  for (const auto& [id, other] : accounts_) {
    const auto theirs = other.uses.find(name);
    if (theirs == other.uses.end() || borrows(task, id)) continue;
    chronicle_.require(!writes && !theirs->second.writes, kIsolation,
                       "task {} {} {}, which task {} has {} and still has", task, writes ? "writes" : "reads",
                       name, id, theirs->second.writes ? "written" : "read");
  }
  accounts_[task].uses[name].writes |= writes;
}

std::string Checker::committed(std::string_view name) const {
  const auto record = contents_.devices().find(name);
  return firmware_of(record == contents_.devices().end() ? nullptr : &record->second);
}

// A task sees its own last write, else that of the task that it takes over, else the committed value. Where a
// rollback may have begun, any earlier one will do.
Names Checker::visible_to(TaskId task, const std::string& name, bool own_may_be_undone) {
  Names values;
  for (TaskId id = task; id != 0; id = accounts_[id].terms.takes_over) {
    const Account& account = accounts_[id];
    const auto use = account.uses.find(name);
    if (use == account.uses.end() || use->second.values.empty()) continue;
    if (!account.terms.may_undo || (id == task && !own_may_be_undone)) {
      values.push_back(use->second.values.back());
      return values;
    }
    std::ranges::copy(use->second.values, std::back_inserter(values));
  }
  values.push_back(committed(name));
  return values;
}

void Checker::read(TaskId task, const std::string& name, const std::string& value) {
  if (accounts_[task].terms.dry_run) return;
  use(task, name, false);
  const Names visible = visible_to(task, name, false);
  chronicle_.require(std::ranges::count(visible, value) > 0, kIsolation, "task {} reads {} on {}, not {}",
                     task, value, name, fmt::join(visible, " or "));
}

void Checker::read_unlocked(const std::string& name, const std::string& value) {
  const auto old = superseded_.find(name);
  chronicle_.require(value == committed(name) || (old != superseded_.end() && value == old->second),
                     kIsolation, "a snapshot shows {} on {}, where {} is committed", value, name,
                     committed(name));
}

void Checker::wrote(TaskId task, const std::string& name, const std::string& value) {
  if (accounts_[task].terms.dry_run) return;
  use(task, name, true);
  accounts_[task].uses[name].values.push_back(value);
}

void Checker::told(const Json& report) {
  const TaskId task = report.at("id");
  const std::string state = report.at("state");
  chronicle_.note("task {}: is reported {} {}{}", task, state,
                  report.contains("failure") ? report["failure"].value("message", "") : "",
                  report.contains("setback") ? "; setback: " + report.value("setback", "") : "");
  const Account& account = accounts_[task];
  if (state == "committed" || state == "released" || state == "rolled-back") {
    chronicle_.require(account.state == state, kDurability, "task {} is reported {}, and stored as {}", task,
                       state, account.state);
  }
  chronicle_.require(state != "aborted" || !account.touched, kContainment,
                     "task {} is reported aborted, and has touched a device", task);
}

void Checker::told_after_crash(const Json& audit_trail) {
  const TaskId task = audit_trail.at("id");
  const std::vector<Step>& steps = accounts_[task].steps;
  const Json& listed = audit_trail.at("steps");
  for (std::size_t number = 0; number < steps.size(); ++number) {
    for (const Json& attempt : listed.at(number).at("devices")) {
      const std::string name = attempt.at("name");
      const std::string outcome = attempt.at("outcome");
      const bool intended = steps[number].intents.contains(name);
      chronicle_.require(intended || outcome != "unknown", kIntentFirst,
                         "after a crash, step {} of task {} on {} is in doubt, and had not started", number,
                         task, name);
      if (!intended) continue;
      const auto answer = steps[number].answers.find(name);
      const std::string_view truth =
          answer == steps[number].answers.end() ? "not sent" : name_of(answer->second);
      if (outcome == "unknown") chronicle_.count("recovery: operations in doubt");
      // An atomic push that went well fails after all where it cannot be confirmed.
      const bool unconfirmed = outcome == "failed" && steps[number].decided;
      chronicle_.require(outcome == truth || outcome == "unknown" || unconfirmed, kIntentFirst,
                         "after a crash, step {} of task {} on {} is {}, and it was {}", number, task, name,
                         outcome, truth);
    }
  }
}

}  // namespace interlock::simulation
