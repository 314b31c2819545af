#include "config/push.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "config/merge.hpp"

namespace interlock::config {
namespace {

using device::Action;
using device::Outcome;

struct Intent {
  Configuration wanted;
  Owned owned;
};

Intent render_intent(Editor& editor, remote::Templates& templates) {
  remote::Rendered rendered = templates.render_configuration(editor.request());
  editor.reply().peers_read = std::move(rendered.peers_read);
  for (auto& path : rendered.owns) {
    for (std::string& header : path) {
      header = joined(words_of(header));
      if (header.empty()) reject("the template calls owns() with an empty header");
    }
  }
  return {editor.dialect().read_template(rendered.text, editor.dialect()), {std::move(rendered.owns)}};
}

Pushed load_pushed(Editor& editor, const Configuration& running, const Intent& intent) {
  const Json note = editor.assumed().value("pushed", editor.request().call.record.notes.get("pushed"));
  const bool replaced = note.contains("serial") && note["serial"] != editor.request().endpoint.text("serial");
  return replaced ? Pushed() : Pushed::from_note(note, {&running, &intent.wanted});
}

Json as_note(const Editor& editor, const Pushed& pushed) {
  editor.request().secrets.hide_referenced(editor.request().call.record.attributes);
  Json note = pushed.to_note([&](std::string_view line) { return editor.mask(line); });
  // Nothing was pushed to another device that later takes this one's name.
  if (const std::string serial = editor.request().endpoint.text("serial"); !serial.empty())
    note["serial"] = serial;
  return note;
}

std::string masked_list(const Editor& editor, std::vector<std::string> changes) {
  for (std::string& change : changes) change = editor.mask(change);
  return list_some(changes);
}

void propose_push(Editor& editor, remote::Templates& templates) {
  const Intent intent = render_intent(editor, templates);
  const Pushed pushed = load_pushed(editor, editor.running(), intent);
  const Merge merge(editor.running(), intent.wanted, intent.owned, pushed, editor.dialect());
  if (!merge.overwritten().empty() && editor.request().job.function.name != "sync_to") {
    fail(Error::Kind::refused,
         "a push would overwrite changes made by hand: {}. Use `interlock device sync-from` to accept them, "
         "or `interlock device sync-to` to overwrite them",
         masked_list(editor, merge.overwritten()));
  }
  if (editor.is_dry_run()) {
    editor.assumed()["pushed"] = as_note(editor, merge.record(merge.edit().applied_to(editor.running())));
  }
  // Secrets that the template used are carried along, to be kept out of the note.
  editor.propose(merge.edit(), {{"wanted", intent.wanted.text()},
                                {"owns", intent.owned.paths},
                                {"hidden", editor.request().secrets.hidden()}});
}

void perform_push(Editor& editor) {
  const Json details = editor.details();
  for (const Json& secret : details.at("hidden")) editor.request().secrets.hide(secret);
  const Intent intent = {Configuration::parse(details.at("wanted").get<std::string>()), {details.at("owns")}};
  const Configuration& before = editor.saved();
  const Pushed pushed = load_pushed(editor, before, intent);
  const Merge merge(before, intent.wanted, intent.owned, pushed, editor.dialect());
  const Configuration& after = editor.perform([&](const Configuration& read) { return merge.faults(read); });
  editor.learn(as_note(editor, merge.record(after)));
}

// How a device stands against the store and against what was pushed.
struct Survey {
  std::vector<std::string> hand_changes;
  std::string pending;  // What a push would remove and add.
  Pushed pushed;
  Pushed adopted;
};

Survey survey(Editor& editor, remote::Templates& templates) {
  const bool templated = remote::Templates::find(editor.request(), remote::Syntax::lines).has_value();
  const Intent intent = templated ? render_intent(editor, templates) : Intent();
  Survey result = {.pushed = load_pushed(editor, editor.running(), intent)};
  const Merge merge(editor.running(), intent.wanted, intent.owned, result.pushed, editor.dialect());
  result.hand_changes = merge.hand_changes();
  result.adopted = merge.adopt();
  if (!templated) return result;
  for (const Line& line : merge.edit().gone)
    result.pending += editor.mask(fmt::format("- {}\n", label(line)));
  for (const Line& line : merge.edit().additions)
    result.pending += editor.mask(fmt::format("+ {}\n", label(line)));
  return result;
}

std::string digest(const std::string& pending) {
  return pending.empty() ? "" : fmt::format("{:x}", checksum(pending));
}

bool stored_as_drained(const Editor& editor) {
  return editor.request().call.record.attributes.get("drained") == true;
}

}  // namespace

void push(Editor& editor, remote::Templates& templates) {
  const Action action = editor.request().job.action;
  if (action == Action::propose) return propose_push(editor, templates);
  if (action == Action::perform) return perform_push(editor);
  editor.undo();
}

void diff(Editor& editor, remote::Templates& templates, std::optional<bool> drained) {
  const Survey found = survey(editor, templates);
  std::string& output = editor.reply().output;
  for (const std::string& change : found.hand_changes)
    output += editor.mask(fmt::format("by hand: {}\n", change));
  if (drained && *drained != stored_as_drained(editor)) {
    output += *drained ? "the device is drained, but not in the store\n"
                       : "the device is drained in the store only\n";
  }
  if (digest(found.pending) != found.pushed.accepted) output += found.pending;
  editor.reply().outcome = output.empty() ? Outcome::unchanged : Outcome::changed;
}

void sync_from(Editor& editor, remote::Templates& templates, std::optional<bool> drained) {
  Survey found = survey(editor, templates);
  // Adopting can change what a push would do, so that is worked out again from the adopted note.
  editor.assumed()["pushed"] = as_note(editor, found.adopted);
  found.adopted.accepted = digest(survey(editor, templates).pending);

  device::Reply& reply = editor.reply();
  const bool changed = !found.hand_changes.empty() || found.adopted.accepted != found.pushed.accepted;
  if (changed) reply.learnt.notes.set("pushed", to_text(as_note(editor, found.adopted)));
  if (drained && *drained != stored_as_drained(editor))
    reply.learnt.attributes.set("drained", to_text(*drained));
  for (const std::string& change : found.hand_changes)
    reply.output += editor.mask(fmt::format("accepted: {}\n", change));
  reply.outcome = reply.learnt.empty() ? Outcome::unchanged : Outcome::changed;
}

}  // namespace interlock::config
