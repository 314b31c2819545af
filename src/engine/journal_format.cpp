#include "engine/journal_format.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/json_writer.hpp"

namespace interlock::engine::journal {
namespace {

using network::Attributes;
using network::Change;

constexpr std::array<std::string_view, 2> kModes = {"shared", "exclusive"};
constexpr std::array<std::string_view, 3> kChangeKinds = {"add", "update", "remove"};
constexpr std::array<std::string_view, 4> kRoles = {"work", "undo", "settle", "borrow"};
constexpr std::array<std::string_view, 4> kStages = {"plain", "provisional", "decided", "confirmed"};

// The audit trail keeps the start of a long answer. The task itself gets all of it.
constexpr std::size_t kOutputKept = 16 << 10;

template <typename Enum>
Enum named(std::span<const std::string_view> names, const Json& name) {
  const auto found = std::ranges::find(names, name.get_ref<const std::string&>());
  if (found == names.end())
    fail(Error::Kind::unavailable, "the journal holds the unknown word {}", to_text(name));
  return static_cast<Enum>(found - names.begin());
}

// Writes ["type", step, [[...]...]], with `fields` filling the inner array for each item.
template <typename Items, typename Fields>
std::string encode_rows(std::string_view type, std::size_t number, const Items& items, const Fields& fields) {
  JsonWriter out;
  out.open('[').string(type).number(number).open('[');
  for (const auto& item : items) {
    fields(out.open('['), item);
    out.close(']');
  }
  return out.close(']').close(']').take();
}

lock::Claim decode_claim(const Json& fields) {
  const Json& region = fields.at(1);
  return {region.is_string() ? region::Region::from_pattern(region.get_ref<const std::string&>())
                             : region::Region::from_names(region),
          named<lock::Mode>(kModes, fields.at(0))};
}

Step decode_step(const Json& entry) {
  const Json& head = entry.at(1);
  Step step = {.role = named<Step::Role>(kRoles, head.at("role")),
               .kind = rollback::kind_named(head.at("kind").get<std::string>()).value(),
               .op = head.at("op"),
               .undo = head.at("undo"),
               .arguments = head.at("arguments"),
               .by = head.at("by"),
               .at = parse_time(head.at("at")),
               .undoes = head.at("undoes"),
               .stage = named<Step::Stage>(kStages, head.at("stage"))};
  step.add_devices(entry.at(3), device::outcome_named(entry.at(2).get<std::string>()));
  return step;
}

Change decode_change(const Json& fields) {
  const Json& key = fields.at(1);
  const auto part = [&](int index) { return Attributes::from_json(fields.at(index)); };
  const auto [subject, name] = key.is_string() ? network::subject_named(key.get_ref<const std::string&>())
                                               : std::pair(Change::Subject::link, to_text(key));
  return {.kind = named<Change::Kind>(kChangeKinds, fields.at(0)),
          .subject = subject,
          .key = name,
          .after = {part(2), part(3)},
          .before = {part(4), part(5)}};
}

void decode_start(const Json& rows, const std::string& saved_text, Step& step) {
  const Json saved = saved_text.empty() ? Json::array() : Json::parse(saved_text);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Attempt& attempt = step.attempts.at(rows[i].at(0));
    attempt.started = true;
    attempt.outcome = device::Outcome::unknown;
    attempt.idle = rows[i].at(1);
    attempt.commands = rows[i].at(2);
    if (i < saved.size()) attempt.saved = saved[i];
  }
}

void decode_finish(const Json& fields, Step& step) {
  Attempt& attempt = step.attempts.at(fields.at(0));
  attempt.outcome = device::outcome_named(fields.at(1).get_ref<const std::string&>());
  attempt.untouched = fields.at(2);
  attempt.message = fields.at(3);
  attempt.output = fields.at(4);
  if (attempt.commands.empty()) attempt.commands = fields.at(5);
}

}  // namespace

std::string_view name_of(lock::Mode mode) { return kModes.at(static_cast<std::size_t>(mode)); }
std::string_view name_of(Change::Kind kind) { return kChangeKinds.at(static_cast<std::size_t>(kind)); }
std::string_view name_of(Step::Role role) { return kRoles.at(static_cast<std::size_t>(role)); }

std::string encode_locking(const Locking& locking) {
  JsonWriter out;
  out.open('[').string("locks").boolean(locking.granted);
  out.string(format_time(locking.asked)).string(format_time(locking.answered)).open('[');
  for (const auto& [region, mode] : locking.claims) {
    out.open('[').string(name_of(mode));
    (region.is_list() ? out.strings(region.names()) : out.string(region.pattern())).close(']');
  }
  return out.close(']').close(']').take();
}

std::string encode_step(const Step& step) {
  JsonWriter out;
  out.open('[').string("step").open('{');
  out.key("role").string(name_of(step.role)).key("kind").string(rollback::name_of(step.kind));
  out.key("op").string(step.op).key("undo").string(step.undo).key("arguments").raw(to_text(step.arguments));
  out.key("by").string(step.by).key("at").string(format_time(step.at)).key("undoes").number(step.undoes);
  out.key("stage").string(kStages.at(static_cast<std::size_t>(step.stage))).close('}');
  out.string(
      device::name_of(step.attempts.empty() ? device::Outcome::not_attempted : step.attempts[0].outcome));
  out.open('[');
  for (const Attempt& attempt : step.attempts) out.string(attempt.device);
  return out.close(']').close(']').take();
}

std::string encode_changes(std::size_t number, std::span<const Change> changes) {
  return encode_rows("changes", number, changes, [](JsonWriter& out, const Change& change) {
    out.string(name_of(change.kind));
    change.subject == Change::Subject::link ? out.raw(change.key) : out.string(change.devices().front());
    out.raw(change.after.attributes.text()).raw(change.after.notes.text());
    out.raw(change.before.attributes.text()).raw(change.before.notes.text());
  });
}

std::string encode_start(std::size_t number, const Step& step, Indexes attempts) {
  return encode_rows("start", number, attempts, [&](JsonWriter& out, std::size_t index) {
    out.number(index).boolean(step.attempts[index].idle).string(step.attempts[index].commands);
  });
}

std::string encode_saved(const Step& step, Indexes attempts) {
  if (step.role != Step::Role::work) return {};
  JsonWriter out;
  out.open('[');
  for (const std::size_t index : attempts) out.string(step.attempts[index].saved);
  return out.close(']').take();
}

std::string encode_finish(std::size_t number, const Step& step, Indexes attempts) {
  return encode_rows("finish", number, attempts, [&](JsonWriter& out, std::size_t index) {
    const Attempt& attempt = step.attempts[index];
    const bool commands_recorded = attempt.started && step.role == Step::Role::work;
    out.number(index)
        .string(device::name_of(attempt.outcome))
        .boolean(attempt.untouched)
        .string(attempt.message);
    out.string(std::string_view(attempt.output).substr(0, kOutputKept));
    out.string(commands_recorded ? std::string_view() : attempt.commands);
  });
}

std::string encode_stage(std::size_t number, Step::Stage stage) {
  return to_text({"stage", number, kStages.at(static_cast<std::size_t>(stage))});
}

bool is_bulk(std::string_view entry) {
  return entry.starts_with(R"(["changes")") || entry.starts_with(R"(["locks")");
}

void decode(const store::JournalRow& row, std::deque<Step>& steps, std::vector<Locking>& lockings) {
  const Json entry = Json::parse(row.entry);
  const Json& type = entry.at(0);
  if (type == "locks") {
    lockings.push_back({{}, entry.at(1), parse_time(entry.at(2)), parse_time(entry.at(3))});
    for (const Json& claim : entry.at(4)) lockings.back().claims.push_back(decode_claim(claim));
    return;
  }
  if (type == "step") return steps.push_back(decode_step(entry));
  Step& step = steps.at(entry.at(1));
  const Json& body = entry.at(2);
  if (type == "changes") {
    for (const Json& fields : body) step.changes.push_back(decode_change(fields));
  } else if (type == "start") {
    decode_start(body, row.saved, step);
  } else if (type == "finish") {
    for (const Json& fields : body) decode_finish(fields, step);
  } else {
    step.stage = named<Step::Stage>(kStages, body);
  }
}

}  // namespace interlock::engine::journal
