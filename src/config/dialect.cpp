#include "config/dialect.hpp"

namespace interlock::config {

bool Dialect::opens_section(std::string_view line) const { return sections.match(words_of(text_of(line))); }

std::string Dialect::key(std::string_view line) const {
  const Words command = command_of(line);
  auto name = numbered.name(command);
  if (!name) name = single.name(command);
  return line_in(section_of(line), joined(name.value_or(command)));
}

const Dialect& ios_dialect() {
  static const Dialect kDialect = {
      .noise = {"Building configuration...", "Current configuration", "version *", "ntp clock-period",
                "configure terminal", "write memory"},
      .sections = {"interface *", "router bgp|ospf|ospfv3|isis|eigrp|rip", "address-family",
                   "route-map * permit|deny", "ip|ipv6 access-list", "vlan * $",
                   "vrf definition|context|instance", "line con|vty|aux"},
      .permanent = {"interface * $", "address-family", "line con|vty|aux", "hostname"},
      .single = {"hostname", "description", "name", "mtu", "speed", "duplex", "bandwidth", "ip address _ _ $",
                 "ip ospf cost|priority|network", "switchport mode", "switchport access vlan",
                 "switchport trunk native vlan", "snmp-server location|contact", "router-id", "bgp router-id",
                 "neighbor * remote-as|description|password|update-source|timers|weight",
                 "neighbor * route-map|prefix-list _ in|out", "set local-preference|metric|weight"},
      .numbered = {"ip|ipv6 prefix-list * seq *", "route-map * _ * $"},
      .read_template = [](std::string_view text, const Dialect& dialect) {
        return Configuration::parse(text, dialect.noise);
      }};
  return kDialect;
}

}  // namespace interlock::config
