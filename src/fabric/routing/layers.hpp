#pragma once

#include <cstdint>
#include <optional>

#include "fabric/routing/tables.hpp"

// Layer 0 always takes shortest paths. The first n layers of a longer run are those of a run of n.
// A disconnected topology is an `input` error.
namespace interlock::fabric {

inline constexpr double kDefaultRho = 0.6;

// Each further layer keeps a random share `rho` of the links, enough of them to stay connected, and takes
// shortest paths over those.
Tables random_layers(const Topology& topology, const Graph& graph, std::int64_t layers, double rho,
                     std::uint64_t seed);

// The least `rho` that can keep the topology connected.
double least_rho(const Graph& graph);

// Each further layer gives as many pairs as it can a nearly shortest path that shares no link with their
// earlier ones, over the links that it has used least.
Tables overlap_minimising_layers(const Topology& topology, const Graph& graph, std::int64_t layers,
                                 std::uint64_t seed);

// One or the other.
inline Tables make_layers(const Topology& topology, const Graph& graph, std::int64_t layers,
                          std::optional<double> rho, std::uint64_t seed) {
  return rho ? random_layers(topology, graph, layers, *rho, seed)
             : overlap_minimising_layers(topology, graph, layers, seed);
}

}  // namespace interlock::fabric
