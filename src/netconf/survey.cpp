#include "netconf/survey.hpp"

#include "base/error.hpp"
#include "netconf/ledger.hpp"
#include "yang/changes.hpp"
#include "yang/edit.hpp"
#include "yang/json.hpp"

namespace interlock::netconf {
namespace {

using device::Outcome;
using yang::carried;
using yang::Node;

// The store and the device, side by side and sealed alike.
struct Survey {
  Survey(Visit& visit, const Recipe& recipe) {
    const device::Call& call = visit.request().call;
    // In a dry run, the steps before have changed neither the device nor the notes.
    const Json assumed = call.assumed.empty() ? Json::object() : Json::parse(call.assumed);
    ledger = Ledger::parse(visit, call.record.notes.get("config"),
                           assumed.empty() ? call.record.notes.get("pushed") : assumed["pushed"]);
    effects = assumed.value("effects", Json::array());
    for (const Json& pair : effects) {
      const Effect effect = Effect::parse(visit, pair);
      ledger.config = carried(effect.before, effect.after, std::move(ledger.config));
    }
    first_contact = !ledger.agreed;
    edit = visit.seals().with_sealed_keys(visit.parse_rendered(recipe.edit.value_or("")));
    shown = assumed.empty() ? visit.read() : visit.parse(assumed["shown"]);
    actual = ledger.meet(visit.seals(), shown);
  }

  Ledger ledger;
  Json effects;  // Of the functions that a dry run has passed.
  bool first_contact;
  Node edit;    // The recipe's.
  Node shown;   // As the device shows it.
  Node actual;  // The same, with what was sent in place of each hash.
};

void refuse_overwriting(const Survey& survey, const Node& target) {
  constexpr std::size_t kShown = 10;
  if (*survey.ledger.agreed == survey.actual) return;
  // Whatever making the hand changes again would alter, the push would have undone.
  std::vector<yang::Change> lost =
      yang::changes(target, carried(*survey.ledger.agreed, survey.actual, target));
  if (lost.empty()) return;
  const std::size_t count = lost.size();
  lost.resize(std::min(count, kShown));
  fail(
      Error::Kind::refused,
      "a push would overwrite changes made by hand:\n{}{}Use `interlock device sync-from` to accept them, or "
      "`interlock device sync-to` to overwrite them",
      yang::describe(lost), count > kShown ? fmt::format("and {} more\n", count - kShown) : "");
}

// Returns what the device is to have, and leaves in the ledger what the store then has.
Node plan(Visit& visit, Survey& survey) {
  const device::Function& function = visit.request().job.function;
  Ledger& ledger = survey.ledger;
  if (!uses_store(function)) {
    Node target = yang::edited(survey.actual, visit.seals().sealed(survey.edit));
    if (function.kind == rollback::Kind::push) refuse_overwriting(survey, target);
    ledger.follow(survey.actual, target);
    survey.effects.push_back(Effect::between(survey.actual, target).to_json());
    return target;
  }
  ledger.apply_template(survey.edit);
  Node wanted = visit.seals().sealed(ledger.config);
  Node target = wanted;
  if (function.name != "sync_to" && *ledger.agreed != survey.actual) {
    target = yang::edited(carried(*ledger.agreed, wanted, survey.actual), wanted);
    refuse_overwriting(survey, target);
  }
  ledger.agreed = std::move(wanted);
  return target;
}

}  // namespace

void propose_edit(Visit& visit, const Recipe& recipe, device::Reply& reply) {
  Survey survey(visit, recipe);
  Node after = plan(visit, survey);
  if (!survey.ledger.hashes.empty()) after = carried(survey.actual, after, survey.shown);
  const Node edit = visit.edit_between(survey.shown, after);
  visit.require_restorable(edit);

  const network::Attributes notes = survey.ledger.notes(visit.session()->schema_name);
  const std::string after_text = yang::json_text(after);
  reply.outcome = edit.children.empty() ? Outcome::unchanged : Outcome::changed;
  reply.commands = yang::to_xml(edit, yang::Layout::indented);
  reply.saved = edit.children.empty()
                    ? "{}"
                    : fmt::format(R"({{"after":{},"before":{}}})", after_text, yang::json_text(survey.shown));
  reply.proposal = notes.text();
  reply.predicted = fmt::format(R"({{"effects":{},"pushed":{},"shown":{}}})", to_text(survey.effects),
                                *notes.find("pushed"), after_text);
}

void diff(Visit& visit, const Recipe& recipe, device::Reply& reply) {
  Survey survey(visit, recipe);
  survey.ledger.apply_template(survey.edit);
  reply.output = yang::describe(yang::changes(visit.seals().sealed(survey.ledger.config), survey.actual));
  if (survey.first_contact && !survey.actual.children.empty()) {
    reply.output +=
        "the store does not have this device's configuration yet: run `interlock device sync-from`\n";
  }
  reply.outcome = reply.output.empty() ? Outcome::unchanged : Outcome::changed;
}

void sync_from(Visit& visit, device::Reply& reply) {
  Survey survey(visit, {});
  Ledger& ledger = survey.ledger;
  const Node stored = visit.seals().sealed(ledger.config);
  // Carrying the difference keeps the user's references where the device has their values.
  ledger.config = carried(stored, survey.actual, std::move(ledger.config));
  ledger.agreed = survey.actual;
  reply.output = survey.first_contact ? "read for the first time\n"
                                      : yang::describe(yang::changes(stored, survey.actual));
  reply.output += visit.omissions();
  const network::Attributes notes = ledger.notes(visit.session()->schema_name);
  for (const auto& note : notes) {
    if (visit.request().call.record.notes.find(note.name()) != note.value)
      reply.learnt.notes.set(note.name(), note.value);
  }
  reply.outcome = reply.learnt.empty() ? Outcome::unchanged : Outcome::changed;
}

}  // namespace interlock::netconf
