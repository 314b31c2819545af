#include "sim/model.hpp"

#include <fmt/format.h>

namespace interlock::sim {
namespace {

using device::Outcome;
using network::Attributes;
using rollback::Kind;

Attributes mapping(const Attributes& parent, std::string_view name) {
  return Attributes::from_text(std::string(parent.find(name).value_or("{}")));
}

std::string_view part(const Attributes& parent, std::string_view name) {
  return parent.find(name).value_or("null");
}

Attributes shown_attributes(const State& state) {
  Attributes shown = mapping(state, "attributes");
  shown.patch(mapping(state, "by_hand"));
  return shown;
}

// Being drained is a state of the device, not a part of its configuration.
Attributes wanted_attributes(const network::Record& record) {
  Attributes wanted = record.attributes;
  wanted.erase("drained");
  return wanted;
}

// The commands that turn `from` into `to`.
std::string difference(const Attributes& from, const Attributes& to) {
  std::string commands;
  const Attributes old = from.inverse_of(to);
  auto before = old.begin();
  for (const auto& after : to) {
    if (before->value != after.value)
      commands.append("set ").append(after.name()).append(" ").append(after.value) += '\n';
    ++before;
  }
  for (const auto& member : to.inverse_of(from)) {
    if (member.value == "null" && part(from, member.name()) != "null")
      commands += "unset " + member.name() + "\n";
  }
  return commands;
}

std::string difference_of_states(const State& from, const State& to) {
  const auto others = [](State state) {
    state.patch(State::from_text(R"({"attributes":null,"by_hand":null})"));
    return state;
  };
  return difference(shown_attributes(from), shown_attributes(to)) + difference(others(from), others(to));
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
  State patch;
  patch.set("attributes", wanted.text());
  patch.set("by_hand", by_hand.empty() ? "null" : by_hand.text());
  patch.set("config", part(record.notes, "config"));
  return patch;
}

State patch_for(const device::Job& job, const network::Record& record, const State& state) {
  const device::Function& function = job.function;
  if (function.name == "push" || function.name == "sync_to") return push_patch(job, record, state);
  State patch;
  if (function.name == "upgrade") {
    patch.set("version", to_text(job.arguments.value("version", record.attributes.get("firmware"))));
  } else if (function.kind == Kind::drain || function.kind == Kind::undrain) {
    patch.set("drained", function.kind == Kind::drain ? "true" : "null");
  } else if (function.kind == Kind::unprepare) {
    patch.set("f_" + function.undo, "null");
  } else {
    patch.set("f_" + function.name, "true");
  }
  return patch;
}

Outcome take(State& state, const std::string& patch_text) {
  const State patch = State::from_text(patch_text);
  const bool idle = state.inverse_of(patch) == patch;
  state.patch(patch);
  return idle ? Outcome::unchanged : Outcome::changed;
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
  const State from = call.assumed.empty() ? state : State::from_text(call.assumed);
  const State patch = patch_for(job, call.record, from);
  State to = from;
  to.patch(patch);
  return {.outcome = to == from ? Outcome::unchanged : Outcome::changed,
          .commands = difference_of_states(from, to),
          .saved = from.inverse_of(patch).text(),
          .proposal = patch.text(),
          .predicted = to.text()};
}

device::Reply perform(const device::Call& call, State& state) { return {take(state, call.proposal)}; }

device::Reply undo(const device::Call& call, State& state) {
  const State from = state;
  const Outcome outcome = take(state, call.saved);
  return {.outcome = outcome, .commands = difference_of_states(from, state)};
}

}  // namespace interlock::sim
