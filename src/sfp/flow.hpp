#pragma once

#include <optional>
#include <vector>

#include "sfp/topology.hpp"

namespace interlock::sfp {

// Maximum flows over a wiring, by shortest augmenting paths.
class Flow {
 public:
  // `disjoint`: each link, and each device on the way, carries one unit. Otherwise links carry their
  // capacity.
  Flow(const Wiring& wiring, bool disjoint);

  // From a device to the other targets, over what is up. It stops once it has `enough`.
  double from(std::uint32_t source, const Topology::Signals& signals, double enough);

 private:
  // Device d is entered at point 2d and left at point 2d + 1. Arcs are in pairs: a ^ 1 is the reverse of a.
  struct Arc {
    std::uint32_t to;
    std::uint32_t signal;
    double capacity;
    double flow = 0;
  };

  // The target's entry, or nothing.
  std::optional<std::uint32_t> search(std::uint32_t source, const Topology::Signals& signals);

  std::vector<Arc> arcs_;
  Lists<std::uint32_t> leaving_;
  std::vector<std::uint32_t> arrival_;  // By point: the arc that the search came by.
  std::vector<std::uint64_t> seen_;
  std::vector<std::uint32_t> queue_;
  std::uint64_t searches_ = 0;
};

}  // namespace interlock::sfp
