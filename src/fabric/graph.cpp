#include "fabric/graph.hpp"

#include "base/error.hpp"

namespace interlock::fabric {

Graph::Graph(const Topology& topology)
    : first_(topology.routers.size() + 1), arcs_(2 * topology.links.size()) {
  for (const Link& link : topology.links) {
    ++first_[link.a + 1];
    ++first_[link.z + 1];
  }
  for (Id router = 0; router < routers(); ++router) {
    if (first_[router + 1] > kMaxPorts)
      reject("{} has more than {} links", topology.routers[router].name, kMaxPorts);
    first_[router + 1] += first_[router];
  }
  std::vector<Id> next = first_;
  for (Id id = 0; id < links(); ++id) {
    const Link& link = topology.links[id];
    arcs_[next[link.a]++] = {link.z, id};
    arcs_[next[link.z]++] = {link.a, id};
  }
}

std::vector<Id> Graph::hops_to(Id target, const std::vector<bool>& broken) const {
  std::vector<Id> hops(routers(), kNone);
  std::vector<Id> queue = {target};
  hops[target] = 0;
  for (Id next = 0; next < queue.size() && queue.size() < routers(); ++next) {
    const Id router = queue[next];
    for (const Arc& arc : arcs(router)) {
      if (hops[arc.to] != kNone || (!broken.empty() && broken[arc.link])) continue;
      hops[arc.to] = hops[router] + 1;
      queue.push_back(arc.to);
    }
  }
  return hops;
}

}  // namespace interlock::fabric
