#include "sim/model.hpp"

#include <fmt/format.h>

#include "base/plain_text.hpp"

namespace interlock::sim {
namespace {

using device::Outcome;
using network::Attributes;
using rollback::Kind;

Attributes as_mapping(std::string_view value) {
  return value == "null" ? Attributes() : Attributes::from_text(std::string(value));
}

std::string_view part(const Attributes& parent, std::string_view name) {
  return parent.find(name).value_or("null");
}

Attributes mapping(const Attributes& parent, std::string_view name) { return as_mapping(part(parent, name)); }

Attributes shown_attributes(const State& state) {
  Attributes shown = mapping(state, "attributes");
  shown.patch(mapping(state, "by_hand"));
  return shown;
}

// Being drained is a state of the device, not a part of its configuration, and a value that an import left
// unresolved is none at all.
Attributes wanted_attributes(const network::Record& record) {
  Attributes wanted = record.attributes;
  if (wanted.find("drained")) wanted.erase("drained");
  for (const auto& unresolved : mapping(record.notes, "unresolved")) wanted.erase(unresolved.name());
  return wanted;
}

void add_command(std::string& commands, const Attributes::Member& member) {
  const bool unset = member.value == "null";
  commands.append(unset ? "unset " : "set ").append(member.name());
  if (!unset) commands.append(" ").append(member.value);
  commands += '\n';
}

// The commands that turn `from` into `to`.
std::string difference(const Attributes& from, const Attributes& to) {
  std::string commands;
  auto old = from.begin();
  const auto last = from.end();
  for (const auto& member : to) {
    for (; old != last && old->quoted_name != member.quoted_name && old->name() < member.name(); ++old) {
      add_command(commands, {old->quoted_name, "null"});
    }
    const bool had = old != last && old->quoted_name == member.quoted_name;
    if (member.value != (had ? old->value : "null")) add_command(commands, member);
    if (had) ++old;
  }
  for (; old != last; ++old) add_command(commands, {old->quoted_name, "null"});
  return commands;
}

// The commands of a patch of the state, given the patch that undoes it.
std::string commands_of(const State& patch, const State& inverse) {
  std::string commands;
  auto old = inverse.begin();
  for (const auto& member : patch) {
    if (member.value != old->value && member.quoted_name == R"("attributes")") {
      commands += difference(as_mapping(old->value), as_mapping(member.value));
    } else if (member.value != old->value) {
      add_command(commands, member);
    }
    ++old;
  }
  return commands;
}

// A push leaves alone what was set by hand and is none of the store's business. It refuses to overwrite the
// rest, unless sync_from has taken note of it or the function is sync_to.
State push_patch(const device::Job& job, const network::Record& record, const State& state) {
  const Attributes wanted = wanted_attributes(record);
  const Attributes known = mapping(record.notes, "pushed");
  Attributes by_hand = mapping(state, "by_hand");
  for (const auto& edit : mapping(state, "by_hand")) {
    const std::string name = edit.name();
    if (job.function.name != "sync_to" && known.find(name) != edit.value) {
      if (!wanted.find(name)) continue;
      if (wanted.find(name) != edit.value) {
        throw std::runtime_error(fmt::format(
            "{} was changed by hand on the device; adopt that with `device sync-from` or overwrite it with "
            "`device sync-to`",
            name));
      }
    }
    by_hand.erase(name);
  }
  return State::from_text(fmt::format(R"({{"attributes":{},"by_hand":{},"config":{}}})", wanted.text(),
                                      by_hand.empty() ? "null" : by_hand.text(),
                                      part(record.notes, "config")));
}

// The device then shows the attributes that name its software, as it would after a push.
State upgrade_patch(const device::Job& job, const network::Record& record, const State& state) {
  State patch;
  patch.set("version", to_text(job.arguments.value("version", record.attributes.get("firmware"))));
  const Json program = job.arguments.value("p4_program", record.attributes.get("p4_program"));
  if (!program.is_null()) patch.set("p4_program", to_text(program));
  Attributes shown = mapping(state, "attributes");
  for (const char* name : {"firmware", "p4_program"}) {
    if (const auto value = record.attributes.find(name)) shown.set(name, *value);
  }
  if (!shown.empty()) patch.set("attributes", shown.text());
  return patch;
}

State patch_for(const device::Job& job, const network::Record& record, const State& state) {
  const device::Function& function = job.function;
  if (function.name == "push" || function.name == "sync_to") return push_patch(job, record, state);
  if (function.name == "upgrade") return upgrade_patch(job, record, state);
  State patch;
  if (function.kind == Kind::drain || function.kind == Kind::undrain) {
    patch.set("drained", function.kind == Kind::drain ? "true" : "null");
  } else if (function.kind == Kind::unprepare) {
    patch.set("f_" + function.undo, "null");
  } else {
    patch.set("f_" + function.name, "true");
  }
  return patch;
}

Outcome take(State& state, const std::string& patch_text) {
  const State before = state;
  state.patch(State::from_text(patch_text));
  return state == before ? Outcome::unchanged : Outcome::changed;
}

}  // namespace

Json describe(const State& state) {
  Json shown = {{"drained", false}, {"config", Json::object()}};
  shown.update(state.to_json());
  shown["attributes"] = shown_attributes(state).to_json();
  shown.erase("by_hand");
  return shown;
}

void edit_by_hand(State& state, const Attributes& attributes) {
  Attributes by_hand = mapping(state, "by_hand");
  by_hand.patch(attributes);
  state.set("by_hand", by_hand.text());
}

device::Reply read(const device::Job& job, const device::Call& call, const State& state) {
  device::Reply reply = {Outcome::unchanged};
  if (job.function.name == "exec") {
    if (!job.arguments.value("command", "").starts_with("show")) {
      throw std::runtime_error("a simulated device answers only `show` commands");
    }
    reply.output = describe(state).dump(2) + "\n";
  } else if (job.function.name == "diff") {
    reply.output = difference(shown_attributes(state), wanted_attributes(call.record));
    if (part(state, "config") != part(call.record.notes, "config")) reply.output += "set config\n";
    if (!reply.output.empty()) reply.outcome = Outcome::changed;
  } else if (job.function.name == "sync_from") {
    reply.learnt.attributes = shown_attributes(state);
    reply.learnt.notes.set("config", part(state, "config"));
    reply.learnt.notes.set("pushed", part(state, "by_hand"));
  } else {
    reply.output = "ok\n";
  }
  return reply;
}

device::Reply propose(const device::Job& job, const device::Call& call, const State& state) {
  // A prediction is the patches of the dry run so far, one to a line.
  State from = state;
  for (std::string_view rest = call.assumed; !rest.empty();)
    from.patch(State::from_text(std::string(take_line(rest))));
  const State patch = patch_for(job, call.record, from);
  const State inverse = from.inverse_of(patch);
  return {.outcome = patch == inverse ? Outcome::unchanged : Outcome::changed,
          .commands = commands_of(patch, inverse),
          .saved = inverse.text(),
          .proposal = patch.text(),
          .predicted = call.assumed + patch.text() + "\n"};
}

device::Reply perform(const device::Call& call, State& state) { return {take(state, call.proposal)}; }

device::Reply undo(const device::Call& call, State& state) {
  const State saved = State::from_text(call.saved);
  std::string commands = commands_of(saved, state.inverse_of(saved));
  return {.outcome = take(state, call.saved), .commands = std::move(commands)};
}

}  // namespace interlock::sim
