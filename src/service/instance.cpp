#include "service/instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <nlohmann/json.hpp>

#include "base/json.hpp"
#include "service/nano/outline.hpp"

namespace interlock::service {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlanState, name, reached, when, output, action, action_status)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Component, type, name, variables, back_track, goal, states)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Instance, deployed, unfinished, opaque, components, zombie, error, plan_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(QueuedAction, action, node, service, kicker, input, result, error,
                                   serializer, attempts)

std::size_t Component::reached() const {
  return std::ranges::find(states, false, &PlanState::reached) - states.begin();
}

// The text is [the status as a digit, the rest, the output]. Most instances have nothing but an output, and
// then the rest is null.
Instance Instance::from_text(std::string_view text) {
  if (text.empty()) return {};
  const std::string_view rest = text.substr(3, value_length(text.substr(3)));
  Instance instance = rest == "null" ? Instance() : Json::parse(rest).get<Instance>();
  instance.output = output_in(text);
  return instance;
}

std::string_view Instance::output_in(std::string_view text) {
  text.remove_prefix(value_length(text.substr(3)) + 4);
  text.remove_suffix(1);
  return text == "null" ? "" : text;
}

std::string Instance::to_text() const {
  const bool plain = status() == Status::ready && opaque.empty() && components.empty();
  return fmt::format("[{},{},{}]", static_cast<int>(status()), plain ? "null" : interlock::to_text(*this),
                     output.empty() ? "null" : output);
}

Status Instance::status() const {
  if (failed()) return Status::failed;
  if (!zombie.empty()) return Status::zombie;
  if (!deployed) return Status::un_deployed;
  if (std::ranges::any_of(components, &Component::back_track)) return Status::back_tracking;
  const auto is_ready = [](const Component& component) { return component.states.back().reached; };
  return !unfinished && std::ranges::all_of(components, is_ready) ? Status::ready : Status::waiting;
}

bool Instance::failed() const {
  return !error.empty() || std::ranges::any_of(components, [](const Component& component) {
    return std::ranges::count(component.states, "failed", &PlanState::action_status) > 0;
  });
}

std::string_view Instance::status(const Component& component, const PlanState& state) const {
  if (component.type == kSelf && state.name == kReady && failed()) return "failed";
  return state.reached ? "reached" : "not-reached";
}

std::string new_action_id(Time now) {
  static std::atomic<unsigned> count = 0;
  return fmt::format("{}-{:08x}", now.time_since_epoch().count(), ++count);
}

QueuedAction QueuedAction::from_text(std::string_view text) { return Json::parse(text); }

std::string QueuedAction::to_text() const { return interlock::to_text(*this); }

}  // namespace interlock::service
