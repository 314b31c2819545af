#pragma once

#include <optional>

#include "planner/monitor.hpp"

namespace interlock::planner {

// Tries to prove a problem unsolvable from a few of its variables, starting with those of one goal. It solves
// the problem with the others ignored, finds where that plan fails for real, takes in the variables at fault,
// and goes again. So a proof names little more than its cause. The monitor must be in the initial state, and
// is left there.
std::optional<Refutation> refute_locally(Monitor& monitor, std::uint32_t goal, std::uint64_t work);

}  // namespace interlock::planner
