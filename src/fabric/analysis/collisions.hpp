#pragma once

#include "fabric/analysis/histogram.hpp"
#include "fabric/graph.hpp"
#include "fabric/traffic/workload.hpp"

namespace interlock::fabric {

// Flows that stay within one router count for nothing. Time is ignored: it is as if all ran at once.
struct Collisions {
  Histogram per_router_pair;  // For each ordered pair of routers that has flows: how many.
  Histogram per_link;  // For each direction of each link: the flows on it, each on a random shortest path.
};

Collisions count_collisions(const Topology& topology, const Graph& graph, const Workload& workload,
                            std::uint64_t seed);

}  // namespace interlock::fabric
