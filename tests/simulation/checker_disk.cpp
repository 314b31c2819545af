// What must be so whenever something becomes durable. The journal is read as journal_format.hpp describes it.

#include "tests/simulation/checker.hpp"

namespace interlock::simulation {
namespace {

bool is_device(const store::RecordRow& row) { return row.subject == network::Change::Subject::device; }

// Parsing every summary would take much of a history's time.
std::string state_in(const std::string& summary) {
  constexpr std::string_view kField = R"("state":")";
  const std::size_t start = summary.find(kField) + kField.size();
  return summary.substr(start, summary.find('"', start) - start);
}

// A literal that names how a task ended, for the counts.
std::string_view ending_named(std::string_view state) {
  for (const std::string_view ending :
       {"tasks: committed", "tasks: aborted", "tasks: held", "tasks: rolled-back", "tasks: released"}) {
    if (ending.ends_with(state)) return ending;
  }
  return "tasks: begun";
}

// The first part in which they differ, if any. Nothing undoes a wipe.
std::optional<std::size_t> difference(const Unit::State& from, const Unit::State& to) {
  for (std::size_t part = 0; part < Unit::wiped; ++part) {
    if (from.at(part) != to.at(part)) return part;
  }
  return std::nullopt;
}

}  // namespace

void Checker::offered(const store::Batch& batch) {
  const auto keep_secret = [this](const std::string& text) {
    chronicle_.require(text.find(kSecret) == std::string::npos, kNoPretending, "a secret is stored in {}",
                       text);
  };
  for (const store::JournalRow* row : batch.journal) keep_secret(row->entry);
  for (const store::RecordRow& row : batch.records) {
    if (row.record != nullptr) keep_secret(row.record->notes.text());
  }
  for (const store::TaskRow& row : batch.tasks) {
    keep_secret(row.summary);
    // A task with no intent on the disk may end without the disk, since recovery would abort it too.
    Account& account = accounts_[row.id];
    if (!row.open && !account.has_intent && state_in(row.summary) == "aborted") account.uses.clear();
  }
}

void Checker::take_row(const store::JournalRow& row, std::map<TaskId, Leaving>& leavings) {
  if (row.entry.starts_with(R"(["locks")")) return;
  chronicle_.note("store: task {} {}", row.task, row.entry);
  if (!row.entry.starts_with(R"(["st)")) return;
  Account& account = accounts_[row.task];
  const Json entry = Json::parse(row.entry);
  if (entry[0] == "step") {
    account.steps.push_back({entry[3]});
    if (entry[1]["role"] == "settle") leavings[row.task] = {entry[1]["op"], entry[3]};
    if (entry[1]["role"] == "borrow") chronicle_.count("operators: borrowings by an emergency task");
    return;
  }
  const std::size_t number = entry[1];
  chronicle_.require(number < account.steps.size(), kIntentFirst, "the journal of task {} has a gap",
                     row.task);
  if (chronicle_.breach) return;
  Step& step = account.steps[number];
  if (entry[0] == "stage") {
    step.decided |= entry[2] == "decided";
    return;
  }
  account.has_intent = true;
  const Json saved = row.saved.empty() ? Json::array() : Json::parse(row.saved);
  for (std::size_t i = 0; i < entry[2].size(); ++i)
    step.intents[step.devices.at(entry[2][i][0])] = i < saved.size() ? saved[i] : "";
}

void Checker::landing(const store::Batch& batch) {
  std::map<TaskId, Leaving> leavings;
  for (const store::JournalRow* row : batch.journal) take_row(*row, leavings);
  if (!batch.journal.empty()) {
    Account& writer = accounts_[batch.journal[0]->task];
    if (writer.has_intent) writer.durable_uses = writer.uses;
  }
  for (const store::TaskRow& row : batch.tasks) take_summary(row, leavings, batch);
  chronicle_.require(!batch.tasks.empty() || batch.records.empty(), kIsolation,
                     "records are stored outside a commit");
}

void Checker::take_summary(const store::TaskRow& row, const std::map<TaskId, Leaving>& leavings,
                           const store::Batch& batch) {
  Account& account = accounts_[row.id];
  const std::string state = state_in(row.summary);
  chronicle_.note("store: task {} is {}", row.id, state);
  if (std::exchange(account.state, state) != state) chronicle_.count(ending_named(state));
  chronicle_.require(state != "aborted" || !account.touched, kContainment,
                     "task {} is aborted, and has touched a device", row.id);

  chronicle_.require(state != "held" || account.has_intent, kContainment,
                     "task {} is held, and began no write", row.id);

  const auto settled = leavings.find(row.id);
  const bool whole = settled == leavings.end() && state == "committed";
  if (&row == batch.tasks.data())
    check_records(batch, settled != leavings.end() ? settled->second.how : whole ? "commit" : state);
  if (settled != leavings.end()) {
    leave(row.id, settled->second, batch);
    if (row.open) chronicle_.count("operators: settlements of some of a task's devices");
    stage_was_released_ |=
        settled->second.how != "roll-back" && row.summary.find("service: ") != std::string::npos;
  }
  if (state == "held") check_plan(row.id, Json::parse(row.summary));
  if (row.open) return;
  // What is left was only read, or failed untouched within the budget.
  Leaving rest = {whole ? "commit" : state};
  for (const auto& use : account.uses) rest.names.push_back(use.first);
  if (whole && row.summary.find(R"("tolerated")") != std::string::npos) {
    const Names tolerated = Json::parse(row.summary).at("tolerated");
    leave(row.id, {"a failure within the budget", tolerated}, batch);
  }
  leave(row.id, rest, batch);
}

void Checker::check_records(const store::Batch& batch, const std::string& how) {
  const TaskId task = batch.tasks[0].id;
  const bool keeps = how == "commit" || how == "release";
  for (const store::RecordRow& row : batch.records) {
    chronicle_.note("store: {} = {} {}", row.key,
                    row.record != nullptr ? row.record->attributes.text() : "nothing",
                    row.record != nullptr ? row.record->notes.text() : "");
    chronicle_.require(!accounts_[task].terms.dry_run, kNoPretending, "task {} is a dry run, and stores {}",
                       task, row.key);
    chronicle_.require(keeps || how == "roll-back", kContainment, "task {} is {}, and stores {}", task, how,
                       row.key);
    if (!is_device(row)) continue;
    const std::string name(row.key);
    use(task, name, true);
    const std::string value = firmware_of(row.record);
    const Names right = keeps ? visible_to(task, name, how == "release") : Names{committed(name)};
    chronicle_.require(std::ranges::count(right, value) > 0, keeps ? kDurability : kRollback,
                       "the {} of task {} stores {} on {}, not {}", how, task, value, name,
                       fmt::join(right, " or "));
    superseded_.emplace(name, committed(name));
  }
}

void Checker::leave(TaskId task, const Leaving& leaving, const store::Batch& batch) {
  Account& account = accounts_[task];
  const bool keeps = leaving.how == "commit" || leaving.how == "release";
  for (const std::string& name : leaving.names) {
    const auto use = account.uses.find(name);
    if (use == account.uses.end()) continue;
    if (keeps && !use->second.values.empty() &&
        std::ranges::count(batch.records, name, &store::RecordRow::key) == 0) {
      chronicle_.require(
          std::ranges::count(visible_to(task, name, leaving.how == "release"), committed(name)) > 0,
          kDurability, "the {} of task {} loses its write to {}", leaving.how, task, name);
    }
    chronicle_.require(leaving.how != "commit" || !account.failed_on.contains(name), kContainment,
                       "task {} commits {}, where its write failed", task, name);
    account.uses.erase(use);
    account.durable_uses.erase(name);
  }
  std::erase_if(account.found, [&](const auto& found) {
    const auto& [name, unit] = found.first;
    if (std::ranges::count(leaving.names, name) == 0) return false;
    if (keeps || leaving.how == "take-over") return true;
    chronicle_.count("rollback: devices compared with what was there");
    const Unit::State& now = units_.at(unit).state;
    if (const auto part = difference(found.second, now)) {
      chronicle_.require(false, kRollback, "after {}, task {} leaves {} with {} = '{}', and found '{}'",
                         leaving.how, task, name, Unit::kParts.at(*part), now.at(*part),
                         found.second.at(*part));
    }
    return true;
  });
}

// A held task's plan names every device that is not as the task found it.
void Checker::check_plan(TaskId task, const Json& summary) {
  std::set<std::string> planned;
  for (const Json& undo : summary.at("rollback")) {
    for (const Json& name : undo.at("devices")) planned.insert(name.get<std::string>());
  }
  for (const auto& [key, state] : accounts_[task].found) {
    // Under another name, or in a task that has taken it over, a unit may have been changed again.
    const auto by_another = [&, key = key](const auto& account) {
      return std::ranges::any_of(account.second.found, [&](const auto& found) {
        return found.first.second == key.second && (account.first != task || found.first != key);
      });
    };
    chronicle_.require(planned.contains(key.first) || !difference(state, units_.at(key.second).state) ||
                           std::ranges::any_of(accounts_, by_another),
                       kContainment, "task {} is held, and its plan leaves out {}", task, key.first);
  }
}

void Checker::landed(const store::Batch& batch) {
  if (batch.tasks.empty() || accounts_[batch.tasks[0].id].state == "running") return;
  for (const auto& [name, record] : contents_.devices()) check_truth(name, record);
  if (batch.records.empty()) return;
  const auto primaries = std::ranges::count_if(contents_.devices(), [](const auto& device) {
    return device.second.attributes.find("role") == R"("primary")";
  });
  chronicle_.require(!rules_.one_primary || primaries <= 1, kRulesHold, "{} devices are primary", primaries);
  for (const auto& link : contents_.links()) {
    const auto is_end = [&](const auto& device) {
      return link.first.find(quote(device.first)) != std::string::npos;
    };
    chronicle_.require(std::ranges::count_if(contents_.devices(), is_end) == 2, kIsolation,
                       "the link {} has lost an end", link.first);
  }
}

// A device that no task is writing is as its record says, or else the record says that it may not be.
void Checker::check_truth(const std::string& name, const network::Record& record) {
  const auto unit = units_.find(unit_of(record));
  const auto is_writing = [&](const auto& account) {
    const auto use = account.second.uses.find(name);
    return use != account.second.uses.end() && use->second.writes;
  };
  if (unit == units_.end() || std::ranges::any_of(accounts_, is_writing)) return;
  const auto& [state, running] = unit->second;
  if (running) {
    chronicle_.require(record.notes.get_text("doubt") == running->name, kInDoubt,
                       "{} is free, and its record does not say that {} may be running", name, running->name);
  }
  const auto maybe = network::Attributes::from_text(std::string(record.notes.find("maybe").value_or("{}")));
  for (const Unit::Part part : {Unit::drained, Unit::capturing}) {
    const char* const attribute = Unit::kParts.at(part);
    const bool on = !state.at(part).empty();
    chronicle_.require((record.attributes.find(attribute) == "true") == on ||
                           maybe.find(attribute) == (on ? "true" : "false"),
                       kTruth, "{} is {}{}, and its record denies that", name, on ? "" : "not ", attribute);
  }
  chronicle_.require(
      record.notes.find("sync") || record.notes.get_text("pushed").value_or("") == state[Unit::config],
      kTruth, "{} has the configuration '{}', and is not marked out of sync", name, state[Unit::config]);
}

void Checker::crashed() {
  superseded_.clear();
  for (auto& [id, account] : accounts_) account.uses = account.durable_uses;
}

}  // namespace interlock::simulation
