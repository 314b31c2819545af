#pragma once

#include "fabric/analysis/histogram.hpp"
#include "fabric/graph.hpp"

namespace interlock::fabric {

// Paths are counted greedily, as in FatPaths: take a shortest one, remove its links, and repeat. So a count
// is a lower bound; the exact one is NP-hard under a hop limit.
struct Diversity {
  Histogram disjoint_shortest;  // For each sampled pair: link-disjoint paths of the least length.
  Histogram disjoint;           // The same within the hop limit.
  Histogram interference;       // For each sampled a-b and c-d: the paths lost by serving both at once.
};

// Draws `samples` pairs, and half as many pairs of pairs, from `routers`.
Diversity measure_diversity(const Graph& graph, const std::vector<Id>& routers, Id hop_limit,
                            std::size_t samples, std::uint64_t seed);

}  // namespace interlock::fabric
