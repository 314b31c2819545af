#include "workflow/batches.hpp"

#include "base/error.hpp"
#include "base/published.hpp"
#include "device/library.hpp"
#include "planner/report.hpp"

namespace interlock::workflow {
namespace {

using planner::Plan;

// Of its owner, or else of its first argument that has one.
std::string device_of(Observation& observation, const Plan::Step& step) {
  for (const sfp::Object object : step.bindings) {
    std::string device = observation.device_of(object);
    if (!device.empty()) return device;
  }
  reject("the step {} is on no device; give its object an attribute `device`",
         describe(observation.model(), step));
}

// An action that names no function runs the one of its own name.
Json calls_of(Observation& observation, const Plan::Step& step, const device::Library& library) {
  Json calls = Json::array();
  for (const sfp::Call& call : step.action->calls)
    calls.push_back(observation.invocation(call, step.bindings));
  if (calls.empty()) calls.push_back(observation.invocation({step.action->name}, step.bindings));
  try {
    for (const Json& call : calls) library.function(call.value("function", ""));
  } catch (const Error& error) {
    reject("the step {} cannot be run: {}", describe(observation.model(), step), error.what());
  }
  return calls;
}

void take_effect(Observation& observation, const Plan::Step& step, Batch& batch) {
  std::vector<std::tuple<sfp::Object, sfp::Name, sfp::Value>> effects;
  effects.reserve(step.action->postcondition.size());
  for (const auto& [target, source] : step.action->postcondition) {
    effects.emplace_back(sfp::object_of(observation.evaluate(target, step.bindings, true)),
                         target.path.back(), observation.evaluate(source, step.bindings));
  }
  for (const auto& [object, attribute, value] : effects) {
    batch.writes[observation.key_of(object, attribute)] = Json::parse(observation.model().json(value));
    observation.model().set(object, attribute, value);
  }
}

}  // namespace

std::vector<Wave> to_waves(Observation& observation, const Plan& plan,
                           const workspace::Workspace& workspace) {
  const device::Library library(workspace::library_files_in(files_in_force(workspace.root())));
  std::vector<Wave> waves;
  // By calls, and by the turn on a device.
  std::map<std::pair<std::string, std::size_t>, std::size_t> batches;
  std::map<std::pair<std::string, std::string>, std::size_t> turns;
  for (const Plan::Step& step : plan.steps) {
    if (waves.size() < step.wave) {
      waves.emplace_back();
      batches.clear();
      turns.clear();
    }
    std::string device = device_of(observation, step);
    Json calls = calls_of(observation, step, library);
    const std::string kind = to_text(calls);
    const auto [entry, fresh] = batches.try_emplace({kind, turns[{kind, device}]++}, waves.back().size());
    if (fresh) waves.back().emplace_back().calls = std::move(calls);
    Batch& batch = waves.back()[entry->second];
    batch.steps.push_back(describe(observation.model(), step));
    batch.devices.push_back(std::move(device));
    take_effect(observation, step, batch);
  }
  return waves;
}

}  // namespace interlock::workflow
