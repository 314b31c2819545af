#pragma once

#include "planner/repair.hpp"

namespace interlock::planner {

// What the moves alone say about the order of goals: one comes first if every way to meet it needs something
// that every way to meet another takes away.
Lessons evident_lessons(const Monitor& monitor);

// The initial state, with what every way to meet each goal brings about. It is a first guess at the final
// state.
Target evident_target(const Monitor& monitor, const std::vector<bool>& endings);

}  // namespace interlock::planner
