#include "fabric/topology.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace interlock::fabric {

std::size_t Topology::endpoints() const {
  std::size_t total = 0;
  for (const Router& router : routers) total += router.endpoints;
  return total;
}

std::vector<Id> Topology::routers_by_endpoint() const {
  std::vector<Id> homes;
  for (Id router = 0; router < routers.size(); ++router)
    homes.insert(homes.end(), routers[router].endpoints, router);
  return homes;
}

std::vector<Id> Topology::routers_with_endpoints() const {
  std::vector<Id> found;
  for (Id router = 0; router < routers.size(); ++router) {
    if (routers[router].endpoints > 0) found.push_back(router);
  }
  return found;
}

Id Topology::router_named(std::string_view name) const {
  const auto found = std::ranges::find(routers, name, &Router::name);
  if (found == routers.end()) reject("the fabric has no router named {}", name);
  return found - routers.begin();
}

void Topology::name_ports() {
  std::vector<int> used(routers.size());
  for (Link& link : links) {
    link.a_port = "eth" + std::to_string(++used[link.a]);
    link.z_port = "eth" + std::to_string(++used[link.z]);
  }
}

void check_size(double routers, double links, double endpoints) {
  const auto check = [](double count, std::size_t most, std::string_view what) {
    if (count > most) reject("that is a fabric of {:.10g} {}, and the limit is {}", count, what, most);
  };
  check(routers, kMaxRouters, "routers");
  check(links, kMaxLinks, "links");
  check(endpoints, kMaxEndpoints, "endpoints");
}

Components::Components(std::size_t routers) : parent_(routers), count_(routers) {
  std::iota(parent_.begin(), parent_.end(), 0);
}

Components::Components(const Topology& topology) : Components(topology.routers.size()) {
  for (const Link& link : topology.links) join(link.a, link.z);
}

Id Components::root(Id router) {
  while (parent_[router] != router) router = parent_[router] = parent_[parent_[router]];
  return router;
}

bool Components::join(Id a, Id z) {
  a = root(a);
  z = root(z);
  if (a == z) return false;
  parent_[z] = a;
  --count_;
  return true;
}

std::string describe_partition(const Topology& topology) {
  Components components(topology);
  if (components.count() <= 1) return "";
  std::vector<Id> sizes(topology.routers.size());
  for (Id router = 0; router < sizes.size(); ++router) ++sizes[components.root(router)];
  const Id largest = std::ranges::max_element(sizes) - sizes.begin();
  std::vector<std::string_view> cut_off;
  for (Id router = 0; router < sizes.size(); ++router) {
    if (components.root(router) != largest) cut_off.emplace_back(topology.routers[router].name);
  }
  return fmt::format("the graph is disconnected: it has {} parts, and the largest, of {}, does not reach {}",
                     components.count(), count_of(sizes[largest], "router"), list_some(cut_off));
}

void require_connected(const Topology& topology) {
  if (const std::string fault = describe_partition(topology); !fault.empty()) reject("{}", fault);
}

}  // namespace interlock::fabric
