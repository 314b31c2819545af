#pragma once

#include <optional>

#include "planner/problem.hpp"

namespace interlock::planner {

// Tries to prove a problem unsolvable by letting each variable keep every value that it has had. A move is
// then made only if each constraint could hold beside its effects. This finds cycles in which each step waits
// for the next.
std::optional<Refutation> refute_by_reach(const Problem& problem, Deadline& deadline, std::uint64_t work);

}  // namespace interlock::planner
