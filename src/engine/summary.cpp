#include "engine/summary.hpp"

#include <ranges>

#include "base/json_writer.hpp"
#include "engine/journal_format.hpp"
#include "engine/undoing.hpp"
#include "region/resource.hpp"

namespace interlock::engine {
namespace {

// A summary stays short however large its task. The audit trail has the rest.
constexpr std::size_t kMostListed = 100;

constexpr auto kShown = std::views::transform(region::shown_name);

void write_options(JsonWriter& out, const Task& task) {
  const Options& options = task.options;
  out.key("name").string(options.name).key("arguments").strings(options.arguments);
  out.key("user").string(task.caller.user).key("library").string(task.caller.library->digest());
  out.key("dry_run").boolean(options.dry_run).key("urgent").boolean(options.urgent);
  if (!task.caller.confined_to.empty()) out.key("confined_to").string(task.caller.confined_to);
  if (options.takes_over) out.key("takes_over").number(*options.takes_over);
  if (options.retry_of) out.key("retry_of").number(*options.retry_of);
  if (!options.override_rules.empty()) out.key("override_rules").string(options.override_rules);
  if (!task.overridden.empty()) out.key("overridden").strings(task.overridden);
  if (!task.tolerated.empty()) out.key("tolerated").strings(task.tolerated);
}

// The devices of its batch that the rollout need not come back to, once the task has ended in `state`.
Names done_in_batch(const Task& task, State state) {
  const bool rehearsed = state == State::aborted && task.options.dry_run && !task.failure;
  if (state != State::committed && state != State::released && !rehearsed) return {};
  TextSet undone(task.tolerated.begin(), task.tolerated.end());
  for (const Step& step : task.log.steps()) {
    if (step.role != Step::Role::settle) continue;
    for (const Attempt& attempt : step.attempts) {
      undone.erase(attempt.device);
      if (step.op == "roll-back") undone.insert(attempt.device);
    }
  }
  Names done = task.batch.devices;
  std::erase_if(done, [&](const std::string& device) { return undone.contains(device); });
  return done;
}

void write_batch(JsonWriter& out, const Task& task, State state) {
  out.key("batch").open('{').key("size").number(task.options.each).key("devices").strings(task.batch.devices);
  if (task.options.follows) out.key("follows").number(*task.options.follows);
  out.key("done")
      .strings(done_in_batch(task, state))
      .key("remaining")
      .number(task.batch.remaining)
      .close('}');
}

void write_failures(JsonWriter& out, const Log& log) {
  std::size_t listed = 0;
  out.key("failures").open('[');
  for (const Step& step : log.steps()) {
    for (const Attempt& attempt : step.attempts) {
      if (!attempt.went_wrong() || attempt.message.empty() || ++listed > kMostListed) continue;
      out.open('{').key("device").string(attempt.device).key("op").string(step.op);
      out.key("outcome").string(name_of(attempt.outcome)).key("message").string(attempt.message).close('}');
    }
  }
  out.close(']');
}

void write_plan(JsonWriter& out, const Log& log, const std::vector<rollback::Undo>& plan, bool irreversible) {
  out.open('[');
  for (const rollback::Undo& undo : plan) {
    const Step& step = log.steps()[undo.step];
    if ((step.kind == rollback::Kind::irreversible) != irreversible) continue;
    out.open('{')
        .key("op")
        .string(irreversible ? step.op : step.undo)
        .key("devices")
        .strings(undo.devices | kShown);
    out.key("step").number(undo.step + 1).close('}');
  }
  out.close(']');
}

void write_activity(JsonWriter& out, const Core& core, const Task& task) {
  if (task.wake) {
    if (!task.rule_in_the_way.empty()) out.key("rule").string(task.rule_in_the_way);
    out.key("waits_for").open('[');
    for (const TaskId id : core.locks.blockers(task.id)) {
      const auto other = core.find(id);
      if (!other) continue;
      out.open('{').key("id").number(id).key("name").string(other->options.name);
      out.key("user").string(other->caller.user).key("state").string(name_of(other->state)).close('}');
    }
    out.close(']');
  }
  if (const auto& progress = task.progress) {
    out.key("progress").open('{').key("op").string(progress->op);
    out.key("done").number(progress->done).key("total").number(progress->total).close('}');
  }
}

}  // namespace

void write_claims(JsonWriter& out, std::span<const lock::Claim> claims, std::size_t most) {
  out.open('[');
  for (const auto& [region, mode] : claims.first(std::min(claims.size(), most))) {
    out.open('{').key("mode").string(journal::name_of(mode));
    if (region.is_list()) {
      out.key("names").strings(std::span(region.names()).first(std::min(region.names().size(), most)) |
                               kShown);
      out.key("count").number(region.names().size());
    } else {
      out.key("pattern").string(region.pattern());
    }
    out.close('}');
  }
  out.close(']');
}

std::string summarize(const Core& core, const Task& task, State state) {
  const bool open = state <= State::held;
  JsonWriter out;
  out.open('{').key("id").number(task.id).key("state").string(name_of(state));
  write_options(out, task);
  if (task.options.each > 0) write_batch(out, task, state);
  out.key("since").string(format_time(task.since)).key("created").string(format_time(task.created));
  if (task.first_lock) out.key("locked").string(format_time(*task.first_lock));
  if (!open) out.key("ended").string(format_time(core.loop.now()));
  if (task.failure) {
    out.key("failure").open('{').key("kind").string(name_of(task.failure->kind()));
    out.key("message").string(task.failure->what()).close('}');
  }
  if (!task.setback.empty()) out.key("setback").string(task.setback);
  write_claims(out.key("locks"), task.log.claims(), kMostListed);
  write_failures(out, task.log);
  const bool planned = state == State::held && !task.progress;
  const auto plan = planned ? remaining_plan(task.log) : std::vector<rollback::Undo>();
  write_plan(out.key("rollback"), task.log, plan, false);
  write_plan(out.key("irreversible"), task.log, plan, true);
  if (open) write_activity(out, core, task);
  return out.close('}').take();
}

void restore_from_summary(Task& task, const Json& summary) {
  task.state = summary.at("state") == name_of(State::held) ? State::held : State::running;
  task.options.name = summary.at("name");
  task.options.arguments = summary.at("arguments");
  task.options.dry_run = summary.at("dry_run");
  task.options.urgent = summary.at("urgent");
  task.caller.user = summary.at("user");
  task.caller.confined_to = summary.value("confined_to", "");
  task.since = parse_time(summary.at("since"));
  task.created = parse_time(summary.at("created"));
  task.tolerated = summary.value("tolerated", Names());
  task.options.override_rules = summary.value("override_rules", "");
  task.overrides = task.live() && !task.options.override_rules.empty();
  task.overridden = summary.value("overridden", Names());
  task.setback = summary.value("setback", "");
  if (summary.contains("locked")) task.first_lock = parse_time(summary["locked"]);
  if (summary.contains("takes_over")) task.options.takes_over = summary["takes_over"];
  if (summary.contains("retry_of")) task.options.retry_of = summary["retry_of"];
  if (const auto failure = summary.find("failure"); failure != summary.end()) {
    task.failure = Error(error_kind_named(failure->value("kind", "")), failure->at("message"));
  }
  if (const auto batch = summary.find("batch"); batch != summary.end()) {
    task.options.each = batch->at("size");
    task.batch = {batch->at("devices"), batch->at("remaining")};
    if (batch->contains("follows")) task.options.follows = batch->at("follows");
  }
}

}  // namespace interlock::engine
