#include "engine/effects.hpp"

#include "engine/journal_format.hpp"
#include "network/link.hpp"

namespace interlock::engine {
namespace {

bool keeps_effects(const Task& task) { return task.options.dry_run || task.options.expect; }

[[noreturn]] void refuse(Task& task, const std::string& how) {
  task.doom(Error(Error::Kind::refused, "the task differs from the expected dry run: " + how));
  throw Error(*task.failure);
}

std::string first_difference(const Json& expected, const Json& actual) {
  constexpr std::size_t kShown = 300;
  const Json::json_pointer place(Json::diff(expected, actual).at(0).at("path"));
  const auto at_place = [&](const Json& effect) {
    return effect.contains(place) ? to_text(effect.at(place)).substr(0, kShown) : "nothing";
  };
  return fmt::format("at {} it has {}, not {}", place.to_string(), at_place(actual), at_place(expected));
}

void note_effect(Task& task, Json effect) {
  const std::size_t number = task.effects.size();
  if (const auto& expected = task.options.expect) {
    const std::string which = fmt::format("write {} ({})", number + 1, effect.value("op", ""));
    if (number >= expected->size()) refuse(task, which + " was not expected");
    if ((*expected)[number] != effect)
      refuse(task, which + " " + first_difference((*expected)[number], effect));
  }
  task.effects.push_back(std::move(effect));
}

}  // namespace

void note_edit(Task& task, const std::string& op, std::span<const network::Change> changes) {
  if (!keeps_effects(task)) return;
  JsonWriter out;
  out.open('{').key("op").string(op).key("changes").open('[');
  for (const network::Change& change : changes) {
    // A resource's key may differ from run to run, and `op` says what it is for.
    if (change.subject != network::Subject::resource) write_change(out, change);
  }
  note_effect(task, Json::parse(out.close(']').close('}').take()));
}

void note_commands(Task& task, const Step& step) {
  if (!keeps_effects(task)) return;
  Json commands = Json::object();
  for (const Attempt& attempt : step.attempts) {
    if (!attempt.went_wrong()) commands[attempt.device] = attempt.commands;
  }
  // Through text, as a saved dry run has been, which replaces bytes that are not UTF-8.
  note_effect(task,
              Json::parse(to_text({{"op", step.op}, {"arguments", step.arguments}, {"commands", commands}})));
}

void require_all_expected(Task& task) {
  if (task.options.expect && task.effects.size() < task.options.expect->size()) {
    refuse(task, fmt::format("it ended after {} of {}", task.effects.size(),
                             count_of(task.options.expect->size(), "write")));
  }
}

void write_change(JsonWriter& out, const network::Change& change) {
  out.open('{');
  if (change.subject == network::Subject::device) {
    out.key("device").string(change.key);
  } else if (change.subject == network::Subject::resource) {
    out.key("resource").string(change.key);
  } else {
    out.key("link").string(network::Link::from_key(change.key).label());
  }
  out.key("change").string(journal::name_of(change.kind));
  out.key("before").raw(change.before.attributes.text()).key("after").raw(change.after.attributes.text());
  if (const auto config = change.before.notes.find("config")) out.key("config_before").raw(*config);
  if (const auto config = change.after.notes.find("config")) out.key("config_after").raw(*config);
  out.close('}');
}

}  // namespace interlock::engine
