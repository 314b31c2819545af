#pragma once

#include "planner/model_world.hpp"

namespace interlock::planner {

// The uses of actions whose preconditions on fixed attributes hold.
struct Candidates {
  std::vector<const sfp::Action*> actions;
  Lists<Object> bindings;  // The owner, then the arguments.
  bool complete = true;
};

// Also finds the values that each attribute of `world` can take. With a `width` above zero, long lists of
// arguments are cut down to a Shortlist.
Candidates find_candidates(const sfp::Model& model, ModelWorld& world, std::size_t width, Deadline& deadline);

// The last of an action's owner and parameters that a part of it names, counting from 0.
int last_parameter(const sfp::Action& action, const sfp::Statement& statement);

}  // namespace interlock::planner
