#pragma once

#include "planner/solver.hpp"

namespace interlock::planner {

// Solves a problem some of whose constraints are broken at first. They get no worse than they are, and hold
// at the end. If it can, it mends them before anything else and keeps them from then on.
Answer solve_from_broken(const Problem& problem, Deadline& deadline);

}  // namespace interlock::planner
