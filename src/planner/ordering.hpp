#pragma once

#include "planner/monitor.hpp"

namespace interlock::planner {

// For each step of a plan, the earlier steps that must end before it starts. In every order that respects
// them, preconditions hold, constraints hold throughout and the final state is the plan's. That stays so if a
// step's writes take effect at any time while it runs. The monitor must be in the initial state, and is left
// there.
Lists<std::uint32_t> find_orderings(Monitor& monitor, const Sequence& plan,
                                    std::span<const Node> constraints);

}  // namespace interlock::planner
