#include "formats/connection.hpp"

#include <algorithm>

#include "base/csv.hpp"

namespace interlock::formats {
namespace {

struct Platform {
  std::string_view name;  // Netmiko's.
  std::string_view ansible;
  std::string_view spellings;  // Each between spaces.
};

constexpr auto kPlatforms = std::to_array<Platform>({
    {"alcatel_sros", "community.network.sros", " sros nokia_sros nokia_sr_os "},
    {"arista_eos", "arista.eos.eos", " eos "},
    {"cisco_asa", "cisco.asa.asa", " asa "},
    {"cisco_ios", "cisco.ios.ios", " ios "},
    {"cisco_nxos", "cisco.nxos.nxos", " nxos nxos_ssh nx_os cisco_nx_os "},
    {"cisco_xe", "cisco.ios.ios", " iosxe ios_xe cisco_iosxe cisco_ios_xe "},
    {"cisco_xr", "cisco.iosxr.iosxr", " iosxr ios_xr cisco_iosxr cisco_ios_xr "},
    {"dell_os10", "dellemc.os10.os10", " os10 dellos10 "},
    {"extreme_exos", "community.network.exos", " exos "},
    {"fortinet", "fortinet.fortios.fortios", " fortios fortinet_fortios "},
    {"frr", "frr.frr.frr", " frrouting "},
    {"huawei", "community.network.ce", " ce vrp huawei_vrp "},
    {"juniper_junos", "junipernetworks.junos.junos", " junos "},
    {"linux", "", " cumulus cumulus_linux debian ubuntu "},
    {"mikrotik_routeros", "community.routeros.routeros", " routeros ros "},
    {"nokia_srl", "nokia.srlinux.srlinux", " srl srlinux nokia_srlinux nokia_sr_linux "},
    {"paloalto_panos", "", " panos pan_os "},
    {"vyos", "vyos.vyos.vyos", ""},
});

}  // namespace

bool is_connection_setting(std::string_view name) {
  return std::ranges::count(kConnectionSettings, name) > 0;
}

Attributes connection_of(JsonView attributes) {
  if (const JsonView own = attributes["connection"]; own.is_object()) return own.attributes();
  ObjectBuilder settings;
  for (const auto& member : attributes.members()) {
    if (is_connection_setting(member.name())) settings.set_unless_empty(member.name(), member.value);
  }
  return settings.finish();
}

void attach_connection(Device& device, const Attributes& derived, Inventory& inventory) {
  const Attributes before = device.attributes;
  const JsonView own = JsonView(before)["connection"];
  bool usable = own.is_empty();
  for (const auto& member : own.members()) usable = usable || is_connection_setting(member.name());
  Attributes settings = derived;
  if (usable) {
    settings.patch(own.attributes());
  } else {
    device.attributes.set("source_connection", own.json());
    if (const auto reason = device.unresolved.get_text("connection")) {
      device.unresolved.set("source_connection", quote(*reason));
    }
    inventory.warnings.push_back({device.name, "its own `connection` value is now `source_connection`"});
  }
  device.attributes.set("connection", settings.text());
}

std::string platform_named(std::string_view name) {
  const std::string key = column_key(name.substr(name.rfind('.') + 1));
  const std::string spelling = " " + key + " ";
  for (const Platform& platform : kPlatforms) {
    if (platform.spellings.find(spelling) != std::string_view::npos) return std::string(platform.name);
  }
  return name.find("{{") == std::string_view::npos ? key : std::string(name);
}

std::string_view ansible_network_os(std::string_view platform) {
  const auto* found = std::ranges::find(kPlatforms, platform_named(platform), &Platform::name);
  return found == kPlatforms.end() ? "" : found->ansible;
}

}  // namespace interlock::formats
