#pragma once

#include "planner/task.hpp"
#include "sfp/grounder.hpp"

namespace interlock::planner {

// The engine refuses a step that leaves a broken rule worse than it was just before. This gives each move
// that could do so a precondition against it, and removes the moves that always would.
void forbid_worsening(Task& task, const std::vector<sfp::Clause>& broken, Deadline& deadline);

// Whether the clause is a condition on the topology, or has one within it.
bool reads_topology(const Formula& formula, const sfp::Clause& clause);

// Whether one of the moves, made in this order, leaves one of the task's broken topologies worse.
bool worsens_a_topology(const Task& task, std::span<const Move> moves, Deadline& deadline);

}  // namespace interlock::planner
