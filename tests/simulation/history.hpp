#pragma once

#include "tests/simulation/chronicle.hpp"

namespace interlock::simulation {

struct Verdict {
  std::optional<Breach> breach;
  std::string trace;  // Empty unless it was asked for.
};

// Runs the history that the seed stands for, and adds what happened in it to `counts`.
Verdict run_history(std::uint64_t seed, Counts& counts, bool traced);

}  // namespace interlock::simulation
