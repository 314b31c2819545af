#pragma once

#include <vector>

#include "planner/monitor.hpp"

namespace interlock::planner {

struct Schedule {
  Sequence moves;
  Lists<std::uint32_t> after;  // By step: earlier steps.

  // By step, from 1.
  std::vector<std::uint32_t> waves() const;
};

// A safe partial order of a plan's steps, with few waves. The monitor must be in the initial state, and is
// left there.
Schedule schedule(Monitor& monitor, const Sequence& plan);

}  // namespace interlock::planner
