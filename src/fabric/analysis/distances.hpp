#pragma once

#include "fabric/analysis/histogram.hpp"
#include "fabric/graph.hpp"

namespace interlock::fabric {

// Over the unordered pairs of distinct routers that a path joins.
struct Distances {
  Histogram hops;
  Histogram shortest_paths;  // Parallel links make distinct paths. Counts stop at 2^40.
};

// Counts only the pairs within `routers`, whose paths may pass through any others.
Distances measure_distances(const Graph& graph, const std::vector<Id>& routers);

}  // namespace interlock::fabric
