#pragma once

#include "planner/monitor.hpp"

namespace interlock::planner {

// Removes needless steps from a plan: each that can be left out, together with the later ones that then fail.
// `endings` are the facts that may hold at the end. The monitor must be in the initial state, and is left
// there.
Sequence trim(Monitor& monitor, const std::vector<bool>& endings, Sequence plan);

}  // namespace interlock::planner
