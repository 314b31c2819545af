#pragma once

#include <nlohmann/json.hpp>

#include "yang/json.hpp"
#include "yang/schema.hpp"

namespace interlock::yang {

inline const std::map<std::string, std::string> kModules = {{"box", R"(module box {
  yang-version 1.1; namespace "urn:box"; prefix b;
  identity medium; identity copper { base medium; }
  container box {
    leaf name { type string; }
    leaf password { type string { length "4..max"; } }
    leaf mtu { type uint16 { range "68..9000"; } default 1500; }
    leaf serial { type uint64; }
    leaf gain { type decimal64 { fraction-digits 2; } }
    leaf uptime { type uint32; config false; }
    leaf favourite { type instance-identifier { require-instance false; } }
    leaf-list tag { type string; }
    leaf-list server { type string; ordered-by user; }
    container debug { presence "on"; leaf level { type union { type uint8; type enumeration { enum all; } } } }
    list port {
      key "slot id";
      leaf id { type uint8; } leaf slot { type string; }
      leaf medium { type identityref { base medium; } }
      leaf up { type boolean; }
      choice address { leaf dhcp { type empty; } container fixed { leaf ip { type string; } leaf mask { type uint8; } } }
    }
    list rule { key name; ordered-by user; leaf name { type string; } leaf action { type string; } }
    anydata extra;
  }
  container snmp { list community { key name; leaf name { type string; } leaf access { type string; } } }
})"},
                                                            {"optics", R"(module optics {
  namespace "urn:optics"; prefix o; import box { prefix b; }
  identity fibre { base b:medium; }
  augment /b:box/b:port { leaf wavelength { type uint16; } }
})"}};

inline std::optional<std::string> module_text(const std::string& name, const std::string& /*revision*/) {
  return kModules.contains(name) ? std::optional(kModules.at(name)) : std::nullopt;
}

inline const Definition& model() {
  static const Schema schema({{"box"}, {"optics"}}, module_text);
  return schema.root();
}

// A tree from the JSON of what is inside /box.
inline Node box(std::string_view members) {
  return read_json(model(), {{"box:box", Json::parse(members)}}, Origin::user);
}

inline std::string text_of(const Node& tree) {
  return to_text(to_json(tree).value("box:box", Json::object()));
}

}  // namespace interlock::yang
