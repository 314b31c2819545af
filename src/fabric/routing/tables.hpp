#pragma once

#include <span>
#include <vector>

#include "fabric/graph.hpp"

namespace interlock::fabric {

inline constexpr Id kMaxLayers = 64;
inline constexpr std::size_t kMaxTableEntries = 400'000'000;

// For each layer, destination and router: the port that leads there. A router has kNoPort for itself.
class Tables {
 public:
  // Throws an `input` error past the limits above.
  Tables(std::int64_t layers, Id routers);

  Id layers() const { return layers_; }
  Id routers() const { return routers_; }

  // By router.
  std::span<Port> towards(Id layer, Id destination) { return {&ports_[start(layer, destination)], routers_}; }
  std::span<const Port> towards(Id layer, Id destination) const {
    return {&ports_[start(layer, destination)], routers_};
  }

  bool operator==(const Tables&) const = default;

 private:
  std::size_t start(Id layer, Id destination) const {
    return (std::size_t{layer} * routers_ + destination) * routers_;
  }

  Id layers_;
  Id routers_;
  std::vector<Port> ports_;
};

// The routers that a packet passes, both ends included. The tables must have passed check_tables.
std::vector<Id> path_in(const Graph& graph, const Tables& tables, Id layer, Id from, Id to);

struct LayerLengths {
  double mean_hops = 0;
  Id most_hops = 0;
};

// Follows every entry of every layer. Throws an `input` error that names the place of a loop or a dead end.
std::vector<LayerLengths> check_tables(const Topology& topology, const Graph& graph, const Tables& tables);

}  // namespace interlock::fabric
