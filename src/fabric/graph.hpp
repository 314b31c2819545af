#pragma once

#include <span>
#include <vector>

#include "fabric/topology.hpp"

namespace interlock::fabric {

// A position among one router's links.
using Port = std::uint16_t;
inline constexpr Port kNoPort = UINT16_MAX;

// One direction of a link.
struct Arc {
  Id to;
  Id link;
};

// A topology laid out for walking. Each router's arcs are in the order of the topology's links.
class Graph {
 public:
  explicit Graph(const Topology& topology);

  Id routers() const { return first_.size() - 1; }
  Id links() const { return arcs_.size() / 2; }

  std::span<const Arc> arcs(Id router) const {
    return {arcs_.data() + first_[router], arcs_.data() + first_[router + 1]};
  }

  // Arcs are numbered from 0, router by router.
  Id arc_id(Id router, Port port) const { return first_[router] + port; }
  const Arc& arc(Id router, Port port) const { return arcs_[arc_id(router, port)]; }

  // The hops from each router to `target`, or kNone. `broken`, unless empty, marks links to avoid.
  std::vector<Id> hops_to(Id target, const std::vector<bool>& broken = {}) const;

 private:
  std::vector<Id> first_;
  std::vector<Arc> arcs_;
};

}  // namespace interlock::fabric
