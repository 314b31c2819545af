#pragma once

#include <string_view>

#include "fabric/topology.hpp"

namespace interlock::fabric {

// In any one currency. The defaults are round figures for illustration, not quotes.
struct Prices {
  double router = 0;
  double port = 350;
  double endpoint_cable = 100;
  double local_cable = 100;   // Between routers of one rack.
  double global_cable = 400;  // Between any others.
};

// Reads YAML or JSON with all the fields above.
Prices read_prices(std::string_view text, std::string_view file);

struct Cost {
  std::size_t radix = 0;  // The most ports that a router uses.
  double routers = 0;
  double links = 0;
  double endpoint_links = 0;

  double total() const { return routers + links + endpoint_links; }
};

Cost cost_of(const Topology& topology, const Prices& prices);

}  // namespace interlock::fabric
