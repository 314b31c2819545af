#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "sfp/model.hpp"

namespace interlock::planner {

struct Options {
  double time_limit = 60;  // Seconds.
  bool recover = false;    // Constraints may be broken at first.
};

// A workflow, or the reason that there is none. It points into the model's program.
struct Plan {
  enum class Status { solved, unsolvable, unknown };

  struct Step {
    const sfp::Action* action;
    std::vector<sfp::Object> bindings;  // The owner, then the arguments.
    std::vector<std::uint32_t> after;   // Earlier steps that must have ended.
    std::uint32_t wave = 1;             // One more than the latest of theirs.
  };

  struct Culprit {
    bool is_goal;
    sfp::Name name;
    sfp::Place place;
  };

  Status status = Status::solved;
  std::vector<Step> steps;  // By wave.
  std::string reason;
  std::vector<Culprit> culprits;
  std::vector<sfp::Object> objects;  // To blame.

  std::uint32_t waves() const { return steps.empty() ? 0 : steps.back().wave; }
};

// Finds steps from the model's present state to its goal, which keep its global constraints in whatever order
// they run. The same model always gives the same plan, unless time runs out.
Plan solve(const sfp::Model& model, const Options& options);

}  // namespace interlock::planner
