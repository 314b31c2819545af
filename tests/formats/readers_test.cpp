#include <random>

#include "formats/containerlab_text.hpp"
#include "tests/formats/sources.hpp"

namespace interlock::formats {
namespace {

using ::testing::ElementsAre;

TEST(CanonicalJson, EqualsTheLibrarysText) {
  const std::string text =
      R"( {"b": [1.50, {"z": null, "é": "\ud83d\ude00:", "a\"": 1e2}, []], "a": {}, "b ": 1, "a": -0} )";
  EXPECT_EQ(canonical_json(text, "f"), to_text(Json::parse(text)));
  EXPECT_THAT(testing::error_of([] { canonical_json(std::string(100'000, '['), "f"); }),
              HasSubstr("nested more than"));
  EXPECT_THAT(testing::error_of([] { canonical_json(R"({"password": "hunter2)", "f"); }),
              Not(HasSubstr("hunter2")));
}

TEST(CanonicalJson, TheQuickCheckNeverPassesOtherText) {
  const std::string sound = R"({"a":[1,-2.5,true,null,"x\n\"é",{},[]],"ab":{"":0,"b":"c"}})";
  EXPECT_TRUE(is_plainly_canonical(sound));
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string text = sound;
    for (int edits = 1 + round % 2; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, sound, random() % sound.size(), random() % 3);
    }
    EXPECT_TRUE(!is_plainly_canonical(text) || to_text(Json::parse(text, nullptr, false)) == text) << text;
  }
}

TEST(SecretNames, GoByTheLastWord) {
  for (const char* name :
       {"password", "enablePassword", "ansible_ssh_pass", "API token", "bgp-secret2", "snmp_community"}) {
    EXPECT_TRUE(is_secret_name(name)) << name;
  }
  for (const char* name :
       {"", "bypass", "password_type", "ssh_key", "bgp_community", "ansible_ssh_private_key_file"}) {
    EXPECT_FALSE(is_secret_name(name)) << name;
  }
}

TEST_F(Sources, NornirInheritsDepthFirstInListedOrder) {
  write("defaults.yaml", "username: root\ndata: {a: defaults, b: defaults, c: defaults}");
  write("groups.yaml",
        "near: {groups: [far]}\nfar: {password: 007, data: {a: far}}\nlast: {port: 22, data: {a: last, b: "
        "last}}");
  read("hosts.yaml",
       "r1:\n  groups: [near, last]\n  hostnme: x\n  data: {rt: 65000:10, motd: '{{ x }}'}\nr2:");
  EXPECT_EQ(values("r1"),
            R"({"a": "far", "b": "last", "c": "defaults", "groups": ["near", "far", "last"], "port": 22,
      "username": "root", "password": "<007>", "rt": "65000:10", "motd": "{{ x }}"})"_json);
  EXPECT_TRUE(device("r1").unresolved.find("motd"));
  EXPECT_THAT(inventory.skipped.at(0).what, HasSubstr("hosts.yaml:3:3: `hostnme`"));
  EXPECT_EQ(values("r2")["a"], "defaults");
  EXPECT_THAT(refusal("hosts.yaml", "r1: {groups: [zz]}"),
              StartsWith("hosts.yaml:1:15: the group \"zz\" is not defined"));
  write("groups.yaml", "a: {groups: [a]}");
  EXPECT_THAT(refusal("hosts.yaml", "r1: {groups: [a]}"), HasSubstr("contains itself"));
}

TEST_F(Sources, NornirsDataNeverRedirectsAConnection) {
  write("config.yaml", "inventory:\n  options: {host_file: in/devices.yml}");
  write("in/devices.yml", R"(
r1: {hostname: 192.0.2.1, platform: ios, data: {host: hypervisor7, platform: C9300}}
r2: {port: 22, connection_options: {netmiko: {port: 23, extras: {secret: up}}}})");
  read();
  EXPECT_EQ(values("r1")["connection"], R"({"hostname": "192.0.2.1", "platform": "cisco_ios"})"_json);
  EXPECT_EQ(values("r1")["data_platform"], "C9300");
  EXPECT_EQ(values("r2")["connection"], R"({"port": 23, "enable": true, "enable_password": "<up>"})"_json);
}

TEST_F(Sources, ARowOfUnitsIsNoDevice) {
  for (const std::string units : {",Gbps,(km)", "-,-,km", "Unit,[Mbit/s],"}) {
    read("d.csv", "name,speed,reach\n" + units + "\nr1,10,2");
    EXPECT_THAT(names(), ::testing::ElementsAre("r1")) << units;
    EXPECT_THAT(inventory.skipped.at(0).why, HasSubstr("units"));
  }
  for (const std::string row : {"m,a,-", ",10,2", "unit1,a,"})
    EXPECT_EQ(read("d.csv", "name,speed,reach\n" + row).devices.size(), 1) << row;
}

TEST_F(Sources, TooMuchToInheritIsRefusedBeforeItIsCopied) {
  const std::string large(1 << 20, 'x');
  // Only the check that precedes the expansion knows the range's line.
  EXPECT_THAT(refusal("hosts.ini", "[a]\nh[1:1900000]\n[a:vars]\nx=" + large),
              StartsWith("hosts.ini:2: the resolved values"));
  // The first node's fault would show as it was copied.
  std::string lab = "topology:\n  defaults: {image: " + large + "}\n  nodes:\n    '{{ a }}':\n";
  for (int node = 0; node < 500; ++node) lab += "    n" + std::to_string(node) + ":\n";
  EXPECT_THAT(refusal("a.clab.yml", lab), HasSubstr("the limit of 400 MiB"));
}

TEST(ContainerlabText, FillsInVariables) {
  std::set<std::string> taken;
  EXPECT_EQ(
      expand_topology("$A ${A} ${B:=x} ${E:-y} ${E-z} ${B} $B $$A $", "f", {{"A", "1"}, {"E", ""}}, taken),
      "1 1 x y  ${B} $B $A $\n");
}

TEST_F(Sources, ContainerlabMergesLevelsAndSkipsLooseLinks) {
  read("lab.clab.yml", R"(name: lab
topology:
  defaults: {kind: srl, env: {A: d, B: d}, binds: ["x:/a", "x:/b"], image: d}
  kinds: {srl: {image: k, type: k}}
  groups: {core: {type: g, env: {B: g}}}
  nodes:
    r1: {group: core, binds: ["y:/a"], license: "${INTERLOCK_UNSET}"}
    r2: {kind: ceos, mgmt-ipv4: 192.0.2.2, credentials: {password: own}}
  links:
    - {endpoints: ["r1:1/1:2", "r2:e1"], mtu: 9000, ipv4: ["", 10.0.0.1/31]}
    - endpoints: [{node: r1, interface: e2, mac: 02:00:00:00:00:01}, {node: r2, interface: e2}]
    - endpoints: ["r1:e3", "host:e3"]
    - {type: dummy, endpoint: {node: r1, interface: e4}}
)");
  EXPECT_EQ(values("r1"), R"({"kind": "srl", "group": "core", "groups": ["core"], "image": "k", "type": "g",
      "env": {"A": "d", "B": "g"}, "binds": ["y:/a", "x:/b"], "license": "${INTERLOCK_UNSET}",
      "host": "clab-lab-r1", "platform": "nokia_srl", "username": "admin", "password": "<NokiaSrl1!>"})"_json);
  EXPECT_TRUE(device("r1").unresolved.find("license"));
  EXPECT_EQ(values("r2")["host"], "192.0.2.2");
  EXPECT_EQ(values("r2")["password"], "<own>");
  ASSERT_EQ(inventory.links.size(), 2);
  EXPECT_EQ(inventory.links[0].a.port, "1/1:2");
  EXPECT_EQ(inventory.links[0].attributes.text(), R"({"mtu":9000,"z_ipv4":"10.0.0.1/31"})");
  EXPECT_EQ(inventory.links[1].attributes.text(), R"({"a_mac":"02:00:00:00:00:01"})");
  EXPECT_EQ(inventory.skipped.size(), 2);
  EXPECT_THAT(refusal("a.clab.yml", "topology:\n  nodes: {a: }\n  links:\n  - endpoints: [a:1, b:1]"),
              StartsWith("a.clab.yml:4:5: this link names the node \"b\""));
}

TEST_F(Sources, CsvCellsAreTypedOnlyWhereTheTextSurvives) {
  read("a.csv",
       "\xEF\xBB\xBF"
       "Devices\r\n\r\n Name ;OS Version;ASN;VLAN;Country;Groups;Password;Note\r\n"
       "zürich-1;17.10;65001;010;NO;a, b;0042;\r\n");
  EXPECT_EQ(values("zürich-1"), R"({"os_version": "17.10", "asn": 65001, "vlan": "010", "country": "NO",
      "groups": ["a", "b"], "password": "<0042>"})"_json);
  read("a.csv", "name,ports\nr1,8\n# spare\nr2,8\nTotal,16");
  EXPECT_THAT(names(), ElementsAre("r1", "r2"));
  EXPECT_EQ(inventory.skipped.size(), 2);
  EXPECT_EQ(refusal("a.csv", "hostname,site\nr1,ams"), "a.csv:1: found no header row with the column name");
}

TEST_F(Sources, NetboxCablesComeInBothShapes) {
  write("devices.json", R"({"count": 1, "results": [{"id": 7, "name": "r1", "site": {"id": 1, "name": "Ams"},
      "status": {"value": 1, "label": "Active"}, "platform": {"id": 2, "name": "Cisco IOS"}, "tags": [{"id": 1, "name": "t"}],
      "primary_ip": {"id": 3, "address": "192.0.2.1/24"}, "custom_fields": {"asn": 65001}, "rack": null}]})");
  write("cables.json", R"({"count": 3, "results": [
      {"id": 1, "termination_a_type": "dcim.interface", "termination_a": {"name": "e1", "device": {"id": 7}},
                "termination_b_type": "dcim.interface", "termination_b": {"name": "e2", "device": {"id": 8}}},
      {"id": 2, "a_terminations": [{"object_type": "dcim.interface", "object": {"name": "e3", "device": {"id": 7}}}],
                "b_terminations": [{"object_type": "dcim.interface", "object": {"name": "e4", "device": {"id": 8}}},
                                   {"object_type": "dcim.interface", "object": {"name": "e5", "device": {"id": 9}}}]},
      {"id": 3, "a_terminations": [{"object_type": "dcim.interface"}], "b_terminations": [{"object_type": "dcim.rearport"}]}]})");
  read();
  EXPECT_EQ(
      values("r1"),
      R"({"id": 7, "site": "Ams", "status": "active", "platform": "Cisco IOS", "tags": ["t"], "cf_asn": 65001,
      "primary_ip": "192.0.2.1/24", "connection": {"host": "192.0.2.1", "platform": "cisco_ios"}})"_json);
  ASSERT_EQ(inventory.links.size(), 3);
  EXPECT_EQ(inventory.links[2].a.port + inventory.links[2].z.port, "e3e5");
  EXPECT_THAT(inventory.skipped.at(0).why, HasSubstr("dcim.rearport"));
}

TEST_F(Sources, GmlAndGraphmlAgree) {
  const auto check = [&] {
    EXPECT_THAT(names(), ElementsAre("Zürich & co", "2"));
    EXPECT_EQ(values("Zürich & co"), R"({"label": "Zürich & co", "x": 5.4})"_json);
    EXPECT_EQ(inventory.links.at(0).z.id, "2");
    EXPECT_EQ(inventory.links.at(0).attributes.text(), R"({"speed":10})");
  };
  read("a.gml",
       "# A comment\ngraph [ edge [ source 1 target 2 speed 10 ]\nnode [ id 1 label \"Z&uuml;rich &#38; co\" "
       "x 5.40 ] node [id 2]]");
  check();
  read("a.graphml", R"(<!DOCTYPE graphml SYSTEM "absent.dtd"><graphml><key id="l" attr.name="label"/>
      <key id="x" attr.name="x" attr.type="double"/><key id="s" for="edge" attr.name="speed" attr.type="int"><default>10</default></key>
      <graph><edge source="1" target="2"/><node id="1"><data key="l">Zürich &amp; co</data><data key="x">5.40</data></node>
      <node id="2"/></graph></graphml>)");
  check();
}

TEST_F(Sources, BrokenAndHostileGraphsAreRefused) {
  EXPECT_THAT(refusal("a.gml", "graph [\nedge [ source 1 target 2 ] ]"),
              StartsWith("a.gml:2: this edge names the node"));
  EXPECT_THAT(refusal("a.gml", "graph [ node [ id 1 ]"), HasSubstr("a ] is missing"));
  EXPECT_THAT(refusal("a.graphml", "<graphml><graph>\n<node id='1'/>"), StartsWith("a.graphml:2:"));
  EXPECT_THAT(refusal("a.graphml", ""), StartsWith("a.graphml"));
  write("private", "hunter2");
  for (const char* entity : {"x SYSTEM 'private'", "% x SYSTEM 'private'", "x 'lol'"}) {
    EXPECT_EQ(
        refusal("a.graphml",
                fmt::format("<!DOCTYPE g [<!ENTITY {}>]><graphml><graph><node id='&x;'/></graph></graphml>",
                            entity)),
        "a.graphml:1: XML entities are not allowed");
  }
  std::string xml;
  std::string gml = "graph [";
  for (int level = 0; level < 1000; ++level) {
    xml += "<a>";
    gml += " a [";
  }
  EXPECT_THAT(refusal("a.graphml", xml), HasSubstr("nested more than 100"));
  EXPECT_THAT(refusal("a.gml", gml), HasSubstr("nested more than 100"));
}

TEST_F(Sources, SaysWhenItCannotTellTheFormat) {
  EXPECT_THAT(refusal("a.yml", "colour: red"), HasSubstr("give --format"));
  EXPECT_THAT(refusal("a.yml", "colour: [red"), StartsWith("a.yml:2:1: did not find"));
  write("a.gml", "graph [ ]");
  write("b.gml", "graph [ ]");
  EXPECT_THAT(testing::error_of([&] { read(); }), HasSubstr("more than one inventory (a.gml and b.gml)"));
}

}  // namespace
}  // namespace interlock::formats
