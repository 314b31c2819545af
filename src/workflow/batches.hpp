#pragma once

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "planner/plan.hpp"
#include "workflow/observation.hpp"

namespace interlock::workflow {

// Steps of one wave that call the same functions, each on a device of its own. They make one task.
struct Batch {
  std::vector<std::string> steps;    // For people.
  std::vector<std::string> devices;  // Where the functions run.
  Json calls;                        // Each is {"function", "arguments"}.
  std::map<Observation::Key, Json> writes;
};

using Wave = std::vector<Batch>;

// Throws an `input` error if a step has no device or no function. Leaves the model in the plan's final state.
std::vector<Wave> to_waves(Observation& observation, const planner::Plan& plan,
                           const workspace::Workspace& workspace);

}  // namespace interlock::workflow
