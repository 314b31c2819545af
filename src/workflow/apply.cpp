#include "workflow/apply.hpp"

#include <ranges>

#include "base/error.hpp"
#include "planner/report.hpp"
#include "workflow/p4_gate.hpp"

namespace interlock::workflow {
namespace {

void check_expected(const Json& saved, Observation& observation, const planner::Plan& plan) {
  const Json state = observation.state();
  std::vector<std::string> changed;
  for (const Json* side : {&state, &saved.at("state")}) {
    for (const auto& item : side->items()) {
      if (state.value(item.key(), Json()) != saved.at("state").value(item.key(), Json()))
        changed.push_back(item.key());
    }
  }
  sort_distinct(changed);
  if (!changed.empty())
    fail(Error::Kind::refused, "the saved plan is stale, since these have changed: {}", list_some(changed));
  if (Json::parse(to_json(observation.model(), plan)).at("steps") != saved.at("steps")) {
    fail(Error::Kind::refused, "the saved plan is stale: the task or the rules now give other steps");
  }
}

// Held comes first, as it needs a person.
std::optional<Error> worst_failure(const std::vector<Result>& results) {
  std::optional<Error> worst;
  for (const Result& result : results) {
    if (result.failure && (!worst || result.failure->kind() == Error::Kind::held)) worst = result.failure;
  }
  return worst;
}

// A batch that brings the store up to date with what was observed of the attributes that functions will be
// run for. A rollback goes back to the store's values, which must be the true ones.
Batch record_of_present(const Observation& observation, const Json& state, const std::vector<Wave>& waves) {
  TextMap<const network::Attributes*> stored;
  for (const sfp::Site::Device& device : observation.site().devices) stored[device.name] = &device.attributes;
  Batch record;
  record.steps = {"record the present state"};
  for (const Batch& batch : waves | std::views::join) {
    for (const auto& write : batch.writes) {
      const auto& [device, attribute] = write.first;
      const Json present =
          state.value(attribute, state.value(fmt::format("{}.{}", device, attribute), Json()));
      if (batch.calls.empty() || attribute == "drained" || present == stored.at(device)->get(attribute))
        continue;
      record.writes[write.first] = present;
      record.devices.push_back(device);
    }
  }
  sort_distinct(record.devices);
  return record;
}

std::optional<Error> run_waves(const Request& request, Observation& observation, const planner::Plan& plan,
                               client::Client& client, Outcome& outcome) {
  const Json present = observation.state();  // Making the waves moves the model on.
  const std::vector<Wave> waves = to_waves(observation, plan, client.workspace());
  ask_p4_gate(client, request.fields.at("name"), observation.site(), waves);
  Executor executor(observation, request.access, request.fields);
  if (const Wave record = {record_of_present(observation, present, waves)}; !record[0].writes.empty()) {
    if (std::optional<Error> failure = worst_failure(executor.run(record))) return failure;
  }
  for (std::size_t number = 0; number < waves.size(); ++number) {
    std::vector<std::string> steps;
    for (const Batch& batch : waves[number])
      steps.insert(steps.end(), batch.steps.begin(), batch.steps.end());
    request.say(fmt::format("Wave {} of {}: {}", number + 1, waves.size(), list_some(steps)));
    const std::vector<Result> results = executor.run(waves[number]);
    outcome.results.insert(outcome.results.end(), results.begin(), results.end());
    if (std::optional<Error> failure = worst_failure(results)) return failure;
  }
  return std::nullopt;
}

// Throws what ends the work, unless that is the goal.
void pursue(const Request& request, Outcome& outcome) {
  using enum Error::Kind;
  std::optional<Error> setback;
  planner::Options solving = request.solving;
  for (bool first = true;; first = false) {
    client::Client client = request.access.connect();
    Observation observation(client, request.task);
    const planner::Plan plan = planner::solve(observation.model(), solving);
    if (first && request.expected) check_expected(*request.expected, observation, plan);
    if (plan.status != planner::Plan::Status::solved) {
      const std::string text = to_text(observation.model(), plan);
      fail(failed, "{}", text.substr(0, text.size() - 1));
    }
    if (plan.steps.empty()) return;
    if (!first) {
      if (!setback) setback = Error(failed, "the steps ran, but the goal does not hold");
      if (outcome.replans == request.replans)
        throw Error(setback->kind() == retry ? refused : setback->kind(), setback->what());
      request.say(
          fmt::format("{}; planning again ({} of {})", setback->what(), ++outcome.replans, request.replans));
    }
    setback = run_waves(request, observation, plan, client, outcome);
    if (setback && setback->kind() != failed && setback->kind() != retry) throw *setback;
    solving.recover = true;  // A failure may have broken a constraint.
  }
}

}  // namespace

std::size_t Outcome::steps_done() const {
  std::size_t steps = 0;
  for (const Result& result : results) steps += result.failure ? 0 : result.steps.size();
  return steps;
}

Outcome apply(const Request& request) {
  Outcome outcome;
  try {
    pursue(request, outcome);
  } catch (const Error& error) {
    // Bad input and refusals promise that nothing has changed.
    const bool partly_done = outcome.steps_done() > 0 && error.kind() != Error::Kind::held;
    outcome.failure = partly_done ? Error(Error::Kind::failed, error.what()) : error;
  }
  return outcome;
}

}  // namespace interlock::workflow
