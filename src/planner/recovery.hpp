#pragma once

#include "planner/solver.hpp"

namespace interlock::planner {

// The condition that a constraint which is broken at first gets no worse.
Node no_worse(Problem& problem, Node constraint);

// Solves a problem some of whose constraints are broken at first. They get no worse than they are, and hold
// at the end. If it can, it mends them before anything else and keeps them from then on.
Answer solve_from_broken(const Problem& problem, Deadline& deadline);

}  // namespace interlock::planner
