#include "engine/settlement.hpp"

#include <ranges>

#include "engine/exposure.hpp"
#include "engine/fan_out.hpp"
#include "engine/summary.hpp"
#include "engine/take_over.hpp"
#include "engine/undoing.hpp"
#include "network/link.hpp"

namespace interlock::engine {
namespace {

using network::Subject;

// One task's side of a settlement: the settling task's own, or that of a task that it took devices from.
struct Party {
  std::shared_ptr<Task> task;
  Turnstile::Turn turn;
  std::string how;
  Names devices;
  std::optional<State> ending;
};

bool touches_any(const std::string& link_key, const Names& devices) {
  const network::Link link = network::Link::from_key(link_key);
  return std::ranges::binary_search(devices, link.a_end) || std::ranges::binary_search(devices, link.z_end);
}

bool is_rename(const Step& step) {
  return step.op == "rename" && step.kind == rollback::Kind::edit && !step.changes.empty();
}

// A push is undone after the rename that led up to it, so the last write to a device may be under a name that
// it no longer has in `standing`.
auto last_writes_by_present_name(const Log& log, const network::Draft& standing) {
  auto last = last_writes(log);
  for (const Step& step : log.steps() | std::views::reverse | std::views::filter(is_rename)) {
    const auto write = last.find(step.changes.front().key);
    if (write == last.end() || standing.device(write->first) != nullptr) continue;
    const auto under_new_name = write->second;
    auto& under_old_name = last.try_emplace(step.changes.back().key, under_new_name).first->second;
    if (under_old_name.first < under_new_name.first) under_old_name = under_new_name;
  }
  return last;
}

Async<> add_lenders(Core& core, std::vector<Party>& parties) {
  while (parties.back().task->options.takes_over) {
    const Task& borrower = *parties.back().task;
    const std::shared_ptr<Task> lender = core.find(*borrower.options.takes_over);
    if (!lender) co_return;
    Turnstile::Turn turn = co_await lender->turns.enter();
    Names kept = parties.back().devices;
    std::erase_if(kept, [&](const std::string& device) { return !is_lent(*lender, device, borrower.id); });
    if (kept.empty() || lender->state != State::held) co_return;
    const bool all = std::ranges::includes(kept, unsettled_devices(*lender));
    require_whole_renames(*lender, kept);
    Party party = {lender, std::move(turn), "take-over", std::move(kept)};
    if (all) party.ending = last_state(*lender, party.how);
    parties.push_back(std::move(party));
  }
}

void add_to_batch(const Core& core, Party& party, const Settlement& settlement, TaskId settler,
                  store::Batch& batch) {
  Task& task = *party.task;
  if (!party.how.empty()) {
    Step step = {.role = Step::Role::settle, .op = party.how, .by = settlement.by, .at = core.loop.now()};
    if (task.id != settler) step.arguments["task"] = settler;
    step.add_devices(party.devices, device::Outcome::unchanged);
    task.log.add_step(std::move(step));
  }
  batch.tasks.push_back({task.id, !party.ending, summarize(core, task, party.ending.value_or(State::held))});
  for (const std::string& device : party.devices) batch.mentions.emplace_back(device, task.id);
}

void add_records(const network::Draft& writes, store::Batch& batch) {
  for (const Subject subject : network::kSubjects) {
    const std::size_t first = batch.records.size();
    for (const auto& [key, record] : writes.writes(subject))
      batch.records.push_back({subject, key, record ? &*record : nullptr});
    // The store writes far faster in the order of its keys.
    std::ranges::sort(std::span(batch.records).subspan(first), {}, &store::RecordRow::key);
  }
}

void let_go(Core& core, Party& party) {
  Task& task = *party.task;
  if (party.ending) return retire(core, task, *party.ending, true);
  Names links;
  for (const auto& written : task.draft.writes(Subject::link)) {
    if (touches_any(written.first, party.devices)) links.push_back(written.first);
  }
  for (const std::string& key : links) task.draft.drop(Subject::link, key);
  for (const std::string& device : party.devices) {
    const auto [subject, key] = network::subject_named(device);
    task.draft.drop(subject, key);
    task.lent.erase(device);
  }
  give_back(core, task, &party.devices);
  core.locks.surrender(task.id, party.devices, core.loop.now());
  core.deliver_verdicts();
  expose(core, task);
}

}  // namespace

Async<> settle(Core& core, Task& task, Settlement& settlement) {
  require_whole_renames(task, settlement.devices);
  std::vector<Party> parties;
  parties.push_back(
      {core.find(task.id), nullptr, settlement.how, std::move(settlement.devices), settlement.ending});
  if (settlement.how != "roll-back") co_await add_lenders(core, parties);
  const bool is_all_that_was_judged = task.live() && task.tolerated.empty() && !task.options.takes_over;
  if (settlement.how != "roll-back" && !is_all_that_was_judged) admit_part(core, task, settlement.writes);

  store::Batch batch;
  std::vector<Task*> writers;
  for (Party& party : parties) {
    add_to_batch(core, party, settlement, task.id, batch);
    writers.push_back(party.task.get());
  }
  add_records(settlement.writes, batch);
  const auto landing = core.landing.insert(core.landing.end(), &settlement.writes);
  try {
    co_await core.write(batch, writers);
    core.landing.erase(landing);
  } catch (const Error&) {
    core.landing.erase(landing);
    for (Party& party : parties) {
      if (!party.how.empty()) party.task->log.retract_step();
    }
    throw;
  }

  const bool names_change = std::ranges::any_of(batch.records, [&](const store::RecordRow& row) {
    return row.subject == Subject::device &&
           (row.record == nullptr || core.inventory.find(row.subject, row.key) == nullptr);
  });
  std::vector<Written> written;
  for (const store::RecordRow& row : batch.records) {
    if (row.subject == Subject::device) note_doubted(core, row.key, row.record);
    if (!core.observers.empty()) written.push_back({row.subject, std::string(row.key)});
  }
  batch = {};
  if (core.rules) core.rules->will_commit(settlement.writes);
  settlement.writes.commit_to(core.inventory);
  if (names_change) core.locks.devices_changed(core.loop.now());
  // Lenders first, so that what they have lost for good is not given back to them.
  std::ranges::reverse(parties);
  for (Party& party : parties) let_go(core, party);
  if (written.empty()) co_return;
  for (const Observer& observer : core.observers) observer(task.id, written);
}

void require_whole_renames(const Task& task, const Names& devices) {
  for (const Step& step : task.log.steps()) {
    if (!is_rename(step)) continue;
    const std::string& new_name = step.changes.front().key;
    const std::string& old_name = step.changes.back().key;
    if (std::ranges::binary_search(devices, old_name) != std::ranges::binary_search(devices, new_name)) {
      fail(Error::Kind::refused, "task {} renamed {} to {}, so the two names must go together", task.id,
           old_name, new_name);
    }
  }
}

Names all_names_of(const Task& task, const std::string& device) {
  Names names = {device};
  for (std::size_t known = 0; std::exchange(known, names.size()) < names.size();) {
    for (const Step& step : task.log.steps()) {
      if (!is_rename(step)) continue;
      const Names both = {step.changes.front().key, step.changes.back().key};
      if (std::ranges::find_first_of(names, both) != names.end())
        names.insert(names.end(), both.begin(), both.end());
    }
    sort_distinct(names);
  }
  return names;
}

network::Draft writes_to(const Core& core, const network::Draft& all, const Names& devices) {
  network::Draft part(core.inventory);
  for (const std::string& device : devices) {
    const auto [subject, own_key] = network::subject_named(device);
    const auto written = all.writes(subject).find(own_key);
    if (written == all.writes(subject).end()) continue;
    part.put(subject, own_key, written->second);
    if (written->second) continue;
    for (const std::string& key : core.inventory.links_at(device)) part.put(Subject::link, key, std::nullopt);
  }
  for (const auto& [key, record] : all.writes(Subject::link)) {
    if (!touches_any(key, devices)) continue;
    const network::Link link = network::Link::from_key(key);
    for (const std::string& end : {link.a_end, link.z_end}) {
      if (record && part.device(end) == nullptr) {
        fail(Error::Kind::refused, "the link {} needs the new device {} as well", link.label(), end);
      }
    }
    part.put(Subject::link, key, record);
  }
  return part;
}

void mark_out_of_sync(const Task& task, const Names& devices, network::Draft& writes) {
  const auto last = last_writes_by_present_name(task.log, writes);
  const TextMap<network::Attributes> doubtful = doubtful_attributes(task, writes);
  for (const std::string& device : devices) {
    network::Change mark = {.key = device};
    const auto write = last.find(device);
    const bool wrong = write != last.end() && write->second.second->went_wrong();
    mark.after.notes.set("sync", wrong ? R"("unknown")" : R"("out-of-sync")");
    if (wrong && write->second.second->outcome == device::Outcome::unknown) {
      mark.after.notes.set("doubt", quote(operation_name(task, write->second.first)));
    }
    if (const auto doubt = doubtful.find(device); doubt != doubtful.end()) {
      network::Attributes maybe = doubts_noted(*writes.device(device));
      for (const auto& member : doubt->second) maybe.set(member.name(), member.value);
      mark.after.notes.set("maybe", maybe.text());
    }
    writes.redo(mark);
  }
}

Names unsettled_devices(const Task& task) {
  Names devices = task.log.written();
  const TextSet settled = task.log.devices_in(Step::Role::settle);
  if (!settled.empty())
    std::erase_if(devices, [&](const std::string& device) { return settled.contains(device); });
  return devices;
}

State last_state(const Task& task, std::string_view how) {
  const auto some_left_by = [&](std::string_view way) {
    return how == way || std::ranges::any_of(task.log.steps(), [&](const Step& step) {
             return step.role == Step::Role::settle && step.op == way;
           });
  };
  if (some_left_by("release") || some_left_by("take-over")) return State::released;
  return some_left_by("commit") ? State::committed : State::rolled_back;
}

void retire(Core& core, Task& task, State state, bool stored) {
  task.state = state;
  task.timer.reset();
  task.draft = network::Draft(core.inventory);
  const bool exposed = std::exchange(task.exposure, std::nullopt).has_value();
  give_back(core, task, nullptr);
  if (!task.options.dry_run)
    core.locks.leave(task.id, core.loop.now(), state == State::committed && !task.failure);
  core.deliver_verdicts();
  if (exposed) wake_rule_waiters(core);
  core.announce(task);
  if (stored) core.tasks.erase(task.id);
}

}  // namespace interlock::engine
