#pragma once

#include <optional>

#include "fabric/routing/tables.hpp"

namespace interlock::fabric {

// Item i: the share of ordered pairs of routers with endpoints whose paths in layers 0 to i include three
// that share no link. Above 1,000 such routers, every source counts but only a sample of the destinations.
std::vector<double> three_disjoint_shares(const Topology& topology, const Graph& graph, const Tables& tables);

// One way to make layers, tried with more and more of them.
struct Trial {
  std::optional<double> rho;  // Nothing for overlap-minimising layers.
  std::vector<double> shares;
  Id layers = 0;  // The fewest that meet the target; if none does, the fewest that come as close as any.
  double mean_hops = 0;  // Over that many.

  double share() const { return shares[layers - 1]; }
};

// Best first: those that meet the `target` share, with the fewest layers and then the shortest paths.
std::vector<Trial> sweep_layers(const Topology& topology, const Graph& graph, std::int64_t most_layers,
                                double target, std::uint64_t seed);

}  // namespace interlock::fabric
