#pragma once

#include "planner/repair.hpp"

namespace interlock::planner {

// What the moves alone say about the order of goals: one comes first if every way to meet it needs something
// that every way to meet another takes away.
Lessons evident_lessons(const Monitor& monitor);

}  // namespace interlock::planner
