#pragma once

#include <optional>
#include <string>

#include "fabric/traffic/sizes.hpp"
#include "fabric/traffic/workload.hpp"

namespace interlock::fabric {

// Who sends to whom, how much and when.
struct Pattern {
  std::string name;
  Sizes sizes{2'000'000};
  std::optional<std::int64_t> offset;  // For off-diagonal and stencil.
  // For incast and the collectives: the endpoints of one job. By default, all.
  std::optional<std::int64_t> group;
  std::optional<double> rate;  // Flows a second from each sender, as a Poisson process. Else all start at 0.
  Picoseconds duration = 0;    // How long they arrive.
};

std::vector<std::string> pattern_names();

// Throws an `input` error for a setting that the pattern has no use for, and past kMaxFlows.
Workload make_workload(const Topology& topology, const Pattern& pattern, std::uint64_t seed);

// Moves each endpoint's part in the workload to a random endpoint of its own.
void remap(Workload& workload, const Topology& topology, std::uint64_t seed);

}  // namespace interlock::fabric
