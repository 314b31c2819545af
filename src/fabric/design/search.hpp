#pragma once

#include <string>
#include <vector>

#include "fabric/design/cost.hpp"

namespace interlock::fabric {

struct Candidate {
  std::string arguments;  // Of `fabric generate`.
  std::size_t routers = 0;
  std::size_t links = 0;
  std::size_t endpoints = 0;
  Cost cost;
};

// Of each family, the largest member with fewer than `endpoints` and the smallest with at least that many,
// among those whose routers need at most `radix` ports. The nearest come first.
std::vector<Candidate> search_designs(std::int64_t endpoints, std::int64_t radix, const Prices& prices);

}  // namespace interlock::fabric
