#include "lab/routing.hpp"

#include <fmt/format.h>

namespace interlock::lab {
namespace {

constexpr std::string_view kHostPolicy = R"(bgp as-path access-list OWN seq 5 permit ^$
route-map UP permit 10
 match as-path OWN
exit
)";

// A route that has come down does not go up again. Otherwise a drain would make such detours the best paths
// for a moment, and packets would loop. The inner routers have no other way to each other's loopbacks.
constexpr std::string_view kClosPolicy = R"(ip prefix-list INNER seq 5 permit {} ge 32
bgp community-list standard CAME-DOWN seq 5 permit 64512:1
route-map DOWN permit 10
 set community 64512:1 additive
exit
route-map UP permit 10
 match ip address prefix-list INNER
exit
route-map UP deny 20
 match community CAME-DOWN
exit
route-map UP permit 30
exit
)";

// Timers are slow because a busy machine must not pass for a dead link, which shows as a loss of carrier
// anyway.
constexpr std::string_view kInstance = R"(route-map SOURCE permit 10
 set src {0}
exit
ip protocol bgp route-map SOURCE
router bgp {1}
 bgp router-id {0}
 bgp bestpath as-path multipath-relax
 timers bgp 20 60
)";

}  // namespace

std::string routed_configuration(const Plan& plan, const Node& node) {
  // FRR announces nothing while a change of policy is pending, which is 5 s by default.
  std::string text = "bgp route-map delay-timer 1\n";
  text += fmt::format("interface lo\n ip address {}/32\nexit\n", node.address);
  auto out = std::back_inserter(text);
  for (const Port& port : node.ports) {
    fmt::format_to(out, "interface {}\n ip address {}/31\n{}exit\n", port.name, port.address,
                   port.up ? "" : " shutdown\n");
  }
  if (node.host) text += kHostPolicy;
  if (!node.host && plan.layered) fmt::format_to(out, kClosPolicy, kInnerLoopbacks);
  fmt::format_to(out, kInstance, node.address, node.asn);
  std::string policies;
  for (const Port& port : node.ports) {
    const Node& peer = plan.nodes[port.peer];
    const std::string& address = peer.ports[port.peer_port].address;
    fmt::format_to(
        out, " neighbor {0} remote-as {1}\n neighbor {0} description {2}\n neighbor {0} timers connect 2\n",
        address, peer.asn, peer.id);
    // While a drain lowers its routes one neighbour at a time, a detour to its own host would loop.
    if (peer.host) policies += fmt::format("  neighbor {} weight 1\n", address);
    if (node.host || plan.layered) {
      policies += fmt::format("  neighbor {} route-map {} out\n", address,
                              node.host || peer.tier > node.tier ? "UP" : "DOWN");
    }
  }
  fmt::format_to(out, " address-family ipv4 unicast\n  network {}/32\n{} exit-address-family\nexit\n",
                 node.address, policies);
  return text;
}

}  // namespace interlock::lab
