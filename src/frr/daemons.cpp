#include "frr/daemons.hpp"

namespace interlock::frr {

std::string_view daemon_for(const config::Line& line) {
  static const std::vector<std::pair<std::string_view, config::Patterns>> kDaemons = {
      {"bgpd", {"router bgp", "bgp as-path|community-list|large-community-list|extcommunity-list"}},
      {"staticd", {"ip|ipv6 route"}},
      {"ospfd", {"router|ip ospf"}},
      {"ospf6d", {"router|ipv6 ospf6"}},
      {"isisd", {"router isis", "ip|ipv6 router isis"}},
      {"ripd", {"router|ip rip"}},
      {"ripngd", {"router ripng"}},
      {"bfdd", {"bfd $"}},
      {"pimd", {"ip pim|igmp"}},
      {"ldpd", {"mpls ldp $"}},
      {"pbrd", {"pbr-map|pbr-policy"}},
      {"vrrpd", {"vrrp"}},
  };
  const config::Words words = config::words_of(config::text_of(line));
  for (const auto& [daemon, patterns] : kDaemons) {
    if (patterns.match(words) && (daemon != "bfdd" || config::section_of(line).empty())) return daemon;
  }
  return "";
}

}  // namespace interlock::frr
