#pragma once

#include <optional>
#include <random>
#include <set>
#include <vector>

#include "planner/target.hpp"

namespace interlock::planner {

// What attempts have shown about the order of goals: each pair's first is better met before its second.
using Lessons = std::set<std::pair<std::uint32_t, std::uint32_t>>;

struct Approach {
  std::size_t patience = 1;        // Scales every limit.
  bool nearest_first = false;      // Take the goals that look easiest first.
  bool constraints_first = false;  // Clear a move's way before meeting its preconditions.
  std::mt19937* noise = nullptr;
  bool sparing = false;  // Begin with the goals that no constraint stands in the way of.
};

struct Attempt {
  std::optional<Sequence> plan;
  std::vector<std::uint32_t> failed_goals;
  bool overlong = false;  // It stopped at the longest plan that its patience allows.
};

// The fast search. It takes the goals in turn and works backward: before a move it meets the move's
// preconditions, and makes each constraint that the move would break true in some other way. It finds most
// plans in time that is linear in their length, but may miss one. It adds to `lessons`, and leaves the
// monitor in the initial state.
Attempt repair(Monitor& monitor, Estimate& estimate, const Target& target, const Approach& approach,
               Lessons& lessons);

}  // namespace interlock::planner
