#pragma once

#include <string>

#include "sfp/model.hpp"

namespace interlock::planner {

struct Pddl {
  std::string domain;
  std::string problem;
};

// The task as ground PDDL 2.2, for other planners. Each action, and the goal, needs the derived predicate
// `safe`, so the constraints are checked in every state. A comment before each action gives its step in SFp.
// Conditions on the topology are an `input` error.
Pddl to_pddl(const sfp::Model& model);

}  // namespace interlock::planner
