#include "fabric/analysis/collisions.hpp"

#include <algorithm>

#include "fabric/random.hpp"

namespace interlock::fabric {

Collisions count_collisions(const Topology& topology, const Graph& graph, const Workload& workload,
                            std::uint64_t seed) {
  const std::vector<Id> homes = topology.routers_by_endpoint();
  std::vector<std::map<Id, Id>> sources_by_target(graph.routers());
  for (const Flow& flow : workload.flows) {
    if (homes[flow.from] != homes[flow.to]) ++sources_by_target[homes[flow.to]][homes[flow.from]];
  }
  Collisions collisions;
  Random random(seed);
  std::vector<Id> load(2 * graph.links());
  std::vector<Port> nearer;
  for (Id target = 0; target < graph.routers(); ++target) {
    if (sources_by_target[target].empty()) continue;
    const std::vector<Id> hops = graph.hops_to(target);
    const auto step_from = [&](Id router) {
      nearer.clear();
      for (Port port = 0; const Arc& arc : graph.arcs(router)) {
        if (hops[arc.to] < hops[router]) nearer.push_back(port);
        ++port;
      }
      const Port port = nearer[random.below(nearer.size())];
      ++load[graph.arc_id(router, port)];
      return graph.arc(router, port).to;
    };
    for (const auto& [source, flows] : sources_by_target[target]) {
      collisions.per_router_pair.add(flows);
      for (Id flow = 0; flow < flows && hops[source] != kNone; ++flow) {
        for (Id router = source; router != target;) router = step_from(router);
      }
    }
  }
  for (const Id flows : load) collisions.per_link.add(flows);
  return collisions;
}

}  // namespace interlock::fabric
