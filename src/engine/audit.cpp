#include "engine/audit.hpp"

#include <array>
#include <ranges>

#include "base/breath.hpp"
#include "engine/effects.hpp"
#include "engine/journal_format.hpp"
#include "engine/journal_skim.hpp"
#include "engine/summary.hpp"
#include "region/resource.hpp"

namespace interlock::engine {
namespace {

using device::Outcome;
using OnlyDevice = std::optional<std::string_view>;

constexpr std::size_t kStepsToAPage = 100;
constexpr std::size_t kMostOfAStep = 20;
constexpr std::size_t kBytesToATurn = 256 << 10;

void write_attempt(JsonWriter& out, const Attempt& attempt) {
  out.open('{')
      .key("name")
      .string(region::shown_name(attempt.device))
      .key("outcome")
      .string(name_of(attempt.outcome));
  if (!attempt.commands.empty()) out.key("commands").string(attempt.commands);
  if (!attempt.message.empty()) out.key("message").string(attempt.message);
  if (!attempt.output.empty()) out.key("output").string(attempt.output);
  out.close('}');
}

bool concerns(const network::Change& change, OnlyDevice device) {
  return !device || std::ranges::count(change.devices(), *device) > 0;
}

bool concerns(const Attempt& attempt, OnlyDevice device) { return !device || attempt.device == *device; }

void open_step(JsonWriter& out, const Step& step, std::size_t number) {
  out.open('{').key("step").number(number).key("role").string(journal::name_of(step.role));
  out.key("op").string(step.op).key("at").string(format_time(step.at));
  out.key("arguments").raw(to_text(step.arguments));
  if (!step.by.empty()) out.key("by").string(step.by);
  if (step.role == Step::Role::undo) out.key("undoes").number(step.undoes + 1);
}

void write_steps(JsonWriter& out, const Log& log, OnlyDevice device) {
  const auto wanted = [&](const auto& part) { return concerns(part, device); };
  out.open('[');
  std::size_t number = 0;
  for (const Step& step : log.steps()) {
    ++number;
    if (device && std::ranges::none_of(step.attempts, wanted) && std::ranges::none_of(step.changes, wanted))
      continue;
    open_step(out, step, number);
    out.key("devices").open('[');
    for (const Attempt& attempt : step.attempts) {
      if (wanted(attempt)) write_attempt(out, attempt);
    }
    out.close(']').key("changes").open('[');
    for (const network::Change& change : step.changes) {
      if (wanted(change)) write_change(out, change);
    }
    out.close(']').close('}');
  }
  out.close(']');
}

// Writes nothing, and returns false, if the step has no name that contains the text.
bool write_counted_step(JsonWriter& out, const Step& step, std::size_t number, std::string_view containing,
                        std::size_t changes_left_out) {
  std::vector<const Attempt*> attempts;
  std::vector<const network::Change*> changes;
  std::map<Outcome, std::size_t> outcomes;
  for (const Attempt& attempt : step.attempts) {
    if (attempt.device.find(containing) == std::string::npos) continue;
    attempts.push_back(&attempt);
    ++outcomes[attempt.outcome];
  }
  for (const network::Change& change : step.changes) {
    if (change.key.find(containing) != std::string::npos) changes.push_back(&change);
  }
  if (!containing.empty() && attempts.empty() && changes.empty()) return false;
  std::ranges::stable_partition(attempts, &Attempt::went_wrong);

  open_step(out, step, number);
  out.key("outcomes").open('{');
  for (const auto& [outcome, count] : outcomes) out.key(name_of(outcome)).number(count);
  out.close('}').key("device_count").number(attempts.size()).key("devices").open('[');
  for (const Attempt* attempt : attempts | std::views::take(kMostOfAStep)) write_attempt(out, *attempt);
  out.close(']').key("change_count").number(changes.size() + changes_left_out).key("changes").open('[');
  for (const network::Change* change : changes | std::views::take(kMostOfAStep)) write_change(out, *change);
  out.close(']').close('}');
  return true;
}

// Only the journal has what was added.
bool is_whole(const Log& log) {
  return std::ranges::none_of(log.steps(), [](const Step& step) {
    return std::ranges::count(step.changes, network::Change::Kind::add, &network::Change::kind) > 0;
  });
}

// As read_log(), but lets other work go on while a large one is decoded.
Async<> read_log_in_turns(const Core& core, TaskId id, journal::Skimmer& skimmer, Log& log) {
  std::vector<store::JournalRow> rows = core.store.journal(id);
  if (const auto open = core.find(id))
    rows.insert(rows.end(), open->log.unwritten().begin(), open->log.unwritten().end());
  std::size_t bytes = 0;
  for (store::JournalRow& row : rows) {
    bytes += row.entry.size();
    skimmer.skim(row);
    log.replay(row);
    if (bytes < kBytesToATurn) continue;
    bytes = 0;
    co_await breath(core.loop);
  }
}

void write_lockings(JsonWriter& out, const Log& log) {
  out.open('[');
  for (const Locking& locking : log.lockings()) {
    out.open('{')
        .key("asked")
        .string(format_time(locking.asked))
        .key("answered")
        .string(format_time(locking.answered));
    write_claims(out.key("granted").boolean(locking.granted).key("locks"), locking.claims, SIZE_MAX);
    out.close('}');
  }
  out.close(']');
}

// Each device that a function was applied to, under the outcome that most needs saying.
void write_outcomes(JsonWriter& out, const Log& log) {
  constexpr std::array kByWeight = {Outcome::unchanged, Outcome::changed, Outcome::not_attempted,
                                    Outcome::failed, Outcome::unknown};
  std::map<std::string_view, std::size_t> weights;
  for (const Step& step : log.steps()) {
    if (step.role != Step::Role::work) continue;
    auto hint = weights.begin();
    for (const Attempt& attempt : step.attempts) {
      const std::size_t weight = std::ranges::find(kByWeight, attempt.outcome) - kByWeight.begin();
      hint = weights.emplace_hint(hint, attempt.device, weight);
      hint->second = std::max(hint->second, weight);
      ++hint;
    }
  }
  out.open('{');
  for (std::size_t weight = 0; weight < kByWeight.size(); ++weight) {
    out.key(name_of(kByWeight[weight])).open('[');
    for (const auto& entry : weights) {
      if (entry.second == weight) out.string(entry.first);
    }
    out.close(']');
  }
  out.close('}');
}

}  // namespace

Log read_log(const Core& core, TaskId id, const Task* known) {
  Log log(id);
  for (const store::JournalRow& row : core.store.journal(id)) log.replay(row);
  if (known != nullptr) {
    for (const store::JournalRow& row : known->log.unwritten()) log.replay(row);
  }
  return log;
}

std::string summary_of(const Core& core, TaskId id, const Task* known) {
  if (known != nullptr && core.find(id)) return summarize(core, *known, known->state);
  std::optional<store::TaskRow> row = core.store.task(id);
  if (!row) fail(Error::Kind::not_found, "there is no task {}", id);
  return std::move(row->summary);
}

std::string report_task(const Core& core, TaskId id, const Task* known, Detail detail) {
  if (detail == Detail::summary) return summary_of(core, id, known);
  JsonWriter out;
  out.open('{').members(summary_of(core, id, known));
  if (known != nullptr && known->options.dry_run) out.key("effects").raw(to_text(known->effects));
  if (detail == Detail::outcomes && known != nullptr) {
    write_outcomes(out.key("outcomes"), known->log);
  } else {
    const Log log = read_log(core, id, known);
    write_outcomes(out.key("outcomes"), log);
    if (detail == Detail::steps) {
      write_lockings(out.key("lock_requests"), log);
      write_steps(out.key("steps"), log, std::nullopt);
    }
  }
  return out.close('}').take();
}

Async<std::string> report_steps(const Core& core, TaskId id, std::size_t first, std::string containing) {
  const std::shared_ptr<const Task> open = core.find(id);
  if (!open) summary_of(core, id, nullptr);
  Log stored(id);
  journal::Skimmer skimmer(containing, kMostOfAStep);
  const bool in_memory = open && is_whole(open->log);
  if (!in_memory) co_await read_log_in_turns(core, id, skimmer, stored);
  const std::deque<Step>& steps = (in_memory ? open->log : stored).steps();

  JsonWriter out;
  out.open('{').key("steps").open('[');
  std::size_t number = std::max<std::size_t>(first, 1);
  for (std::size_t written = 0; number <= steps.size() && written < kStepsToAPage; ++number)
    written +=
        write_counted_step(out, steps[number - 1], number, containing, skimmer.left_out(number - 1)) ? 1 : 0;
  out.close(']');
  if (number <= steps.size()) out.key("next").number(number);
  co_return out.close('}').take();
}

std::string report_history(const Core& core, std::string_view device) {
  const std::vector<TaskId> ids = core.store.tasks_mentioning(device);
  if (ids.empty() && core.inventory.find(network::Subject::device, device) == nullptr) {
    fail(Error::Kind::not_found, "there is no device named {}, and there never was", device);
  }
  JsonWriter out;
  out.open('{').key("device").string(device).key("history").open('[');
  for (const TaskId id : ids) {
    const Json summary = Json::parse(summary_of(core, id, core.find(id).get()));
    out.open('{').key("task").number(id);
    for (const char* field : {"name", "user", "state", "created"})
      out.key(field).raw(to_text(summary.at(field)));
    Log log(id);
    for (const store::JournalRow& row : core.store.journal(id)) {
      if (Log::may_concern(row, device)) log.replay(row);
    }
    write_steps(out.key("steps"), log, device);
    out.close('}');
  }
  return out.close(']').close('}').take();
}

}  // namespace interlock::engine
