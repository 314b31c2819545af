#include "fabric/routing/tables.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "fabric/parallel.hpp"
#include "fabric/quantity.hpp"

namespace interlock::fabric {
namespace {

LayerLengths check_layer(const Topology& topology, const Graph& graph, const Tables& tables, Id layer) {
  constexpr Id kOnTrail = kNone - 1;
  const Id routers = graph.routers();
  std::vector<Id> hops, trail;
  std::uint64_t sum = 0;
  Id most = 0;
  for (Id destination = 0; destination < routers; ++destination) {
    const std::span<const Port> ports = tables.towards(layer, destination);
    const auto refuse = [&](std::string_view fault, Id router) {
      reject("layer {} {} {} on the way to {}", layer, fault, topology.routers[router].name,
             topology.routers[destination].name);
    };
    hops.assign(routers, kNone);
    hops[destination] = 0;
    for (Id source = 0; source < routers; ++source) {
      Id router = source;
      for (; hops[router] == kNone; router = graph.arc(router, ports[router]).to) {
        if (ports[router] >= graph.arcs(router).size()) refuse("has no next hop at", router);
        hops[router] = kOnTrail;
        trail.push_back(router);
      }
      if (hops[router] == kOnTrail) refuse("loops at", router);
      for (Id length = hops[router]; !trail.empty(); trail.pop_back()) hops[trail.back()] = ++length;
      sum += hops[source];
      most = std::max(most, hops[source]);
    }
  }
  return {sum / std::max(1.0, routers * (routers - 1.0)), most};
}

}  // namespace

Tables::Tables(std::int64_t layers, Id routers) : layers_(layers), routers_(routers) {
  const std::size_t each = std::size_t{routers} * routers;
  if (each > kMaxTableEntries)
    reject("a layer for {} routers has {} entries, and the limit is {}", routers, each, kMaxTableEntries);
  require_within(layers, 1, std::min<std::size_t>(kMaxLayers, kMaxTableEntries / each),
                 "the number of layers");
  ports_.assign(layers * each, kNoPort);
}

std::vector<Id> path_in(const Graph& graph, const Tables& tables, Id layer, Id from, Id to) {
  std::vector<Id> path = {from};
  while (from != to) path.push_back(from = graph.arc(from, tables.towards(layer, to)[from]).to);
  return path;
}

std::vector<LayerLengths> check_tables(const Topology& topology, const Graph& graph, const Tables& tables) {
  std::vector<LayerLengths> lengths(tables.layers());
  in_parallel(lengths.size(),
              [&](std::size_t layer) { lengths[layer] = check_layer(topology, graph, tables, layer); });
  return lengths;
}

}  // namespace interlock::fabric
