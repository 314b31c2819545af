#pragma once

#include "workflow/executor.hpp"

namespace interlock::workflow {

struct Request {
  Path task;
  planner::Options solving;
  int replans = 3;
  std::optional<Json> expected;  // A saved plan. Anything else is refused.
  Json fields = Json::object();  // For each POST /tasks.
  EngineAccess access;
  std::function<void(std::string_view)> say;  // Told of progress.
};

struct Outcome {
  std::vector<Result> results;
  int replans = 0;
  std::optional<Error> failure;  // Nothing if the goal was seen to hold.

  std::size_t steps_done() const;
};

// Observes, plans and runs the workflow. After a failure, or a change by someone else, it observes and plans
// again. It ends with an observation that shows the goal met, or with a failure.
Outcome apply(const Request& request);

}  // namespace interlock::workflow
