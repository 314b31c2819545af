#include "fabric/design/cost.hpp"

#include <map>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/yaml.hpp"
#include "fabric/quantity.hpp"

namespace interlock::fabric {

Prices read_prices(std::string_view text, std::string_view file) {
  Prices prices;
  std::map<std::string, double*> unset = {{"router", &prices.router},
                                          {"port", &prices.port},
                                          {"endpoint_cable", &prices.endpoint_cable},
                                          {"local_cable", &prices.local_cable},
                                          {"global_cable", &prices.global_cable}};
  const YamlDocument document(text, file);
  for (const auto& member : document.root().members("a price list")) {
    const auto field = unset.extract(column_key(member.name));
    if (!field)
      member.key.reject(
          "a price list has router, port, endpoint_cable, local_cable and global_cable, once each");
    *field.mapped() =
        read_number(member.value.text("a price"), fmt::format("{}: {}", member.value.where(), member.name));
  }
  if (!unset.empty()) reject("{}: the price of `{}` is missing", file, unset.begin()->first);
  return prices;
}

Cost cost_of(const Topology& topology, const Prices& prices) {
  Cost cost;
  std::vector<std::size_t> ports(topology.routers.size());
  for (const Link& link : topology.links) {
    ++ports[link.a];
    ++ports[link.z];
    const std::string& rack = topology.routers[link.a].rack;
    cost.links +=
        !rack.empty() && rack == topology.routers[link.z].rack ? prices.local_cable : prices.global_cable;
  }
  for (Id router = 0; router < ports.size(); ++router) {
    const std::size_t radix = ports[router] + topology.routers[router].endpoints;
    cost.radix = std::max(cost.radix, radix);
    cost.routers += prices.router + prices.port * radix;
  }
  cost.endpoint_links = prices.endpoint_cable * topology.endpoints();
  return cost;
}

}  // namespace interlock::fabric
