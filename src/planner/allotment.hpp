#pragma once

#include <variant>

#include "planner/target.hpp"

namespace interlock::planner {

// Finds the scarce things in a problem: sets of facts of which only so many may hold, and facts that a move
// uses up for good. Then it matches them to the variables that cannot end without one. The result is a target
// that shares them out, or a proof that there are too few.
std::variant<Target, Refutation> allot(const Monitor& monitor, const std::vector<bool>& endings);

}  // namespace interlock::planner
