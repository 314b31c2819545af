#include "formats/ansible/hosts.hpp"
#include "formats/ansible/literal.hpp"
#include "tests/formats/sources.hpp"

namespace interlock::formats {
namespace {

using ::testing::ElementsAre;
using AnsibleSources = Sources;

TEST(AnsiblePattern, ExpandsRanges) {
  const auto names = [](std::string_view pattern) { return ansible::expand_pattern(pattern, "f").names; };
  EXPECT_THAT(names("r[08:10]"), ElementsAre("r08", "r09", "r10"));
  EXPECT_THAT(names("[a:b]-[1:5:4].x"), ElementsAre("a-1.x", "a-5.x", "b-1.x", "b-5.x"));
  EXPECT_THAT(names("r[:1]:2222"), ElementsAre("r0", "r1"));
  EXPECT_THAT(names("[2001:db8::1]:22"), ElementsAre("2001:db8::1"));
  EXPECT_THAT(names("2001:db8::22"), ElementsAre("2001:db8::22"));
  EXPECT_EQ(ansible::expand_pattern("r[1:2]:2222", "f").port, 2222);
}

TEST(AnsibleLiteral, ReadsPythonButRespellsNoNumber) {
  EXPECT_EQ(ansible::ini_value("{'a': [1, 2.5, None], 3: (True,)}"), R"({"3":[true],"a":[1,2.5,null]})");
  EXPECT_EQ(ansible::ini_value("10,20"), "[10,20]");
  EXPECT_EQ(ansible::ini_value("'a b' # why"), R"("a b")");
  for (const char* text : {"true", "17.10", "010", "65000:10", "[a, b]", "it's", "10.0.0.1", "", "1e3"}) {
    EXPECT_EQ(ansible::ini_value(text), quote(text));
  }
}

TEST_F(AnsibleSources, NamesTheLineOfAFault) {
  const std::map<std::string, std::string> faults = {
      {"[g]\nr1 password=hunter 2", "2: expected name=value as word 3"},
      {"[g:children]\nh", "2: the group \"h\" is used here"},
      {"[g:children]\nh\n[h:children]\ng", "1: the group \"g\" contains itself"},
      {"[my group]", "1: a section must read"},
      {"[g]\nansible_password=x", "2: expected a host"},
      {"r[5:1]", "1: the range [5:1] runs backwards"},
      {"r[01:100]", "1: the range [01:100] is padded"},
      {"r[0:18446744073709551615]", "1: this range expands to more than the limit"},
      {"a[1:1500000]\nb[1:1500000]", "2: ranges expand to more than the limit"},
      {"r[1:999][1:999][1:999]", "1: this range expands to more than the limit"}};
  for (const auto& [text, fault] : faults) EXPECT_THAT(refusal("a.ini", text), StartsWith("a.ini:" + fault));
  EXPECT_THAT(refusal("hosts", "#!/bin/sh\necho {}"), HasSubstr("it is a script"));
  EXPECT_THAT(refusal("nb.yml", "plugin: netbox.netbox.nb_inventory"), HasSubstr("configures a plugin"));
}

TEST_F(AnsibleSources, CarriesOverHowToConnect) {
  read("hosts", R"([eos]
r1:2222 ansible_host=192.0.2.1 ansible_ssh_pass=1234
[eos:vars]
ansible_network_os=arista.eos.eos
ansible_user=ops
ansible_become=yes
ansible_become_password=up
ansible_ssh_common_args='-o ProxyCommand="ssh -W %h:%p -p 2200 -q me@gate"'
[servers]
s1 ansible_ssh_private_key_file=~/key ansible_ssh_common_args='-J gate'
)");
  EXPECT_EQ(values("r1")["connection"],
            R"({"host": "192.0.2.1", "port": 2222, "username": "ops", "password": "<1234>",
      "platform": "arista_eos", "enable": true, "enable_password": "<up>", "jump": "me@gate:2200"})"_json);
  EXPECT_EQ(values("r1")["ansible_ssh_pass"], "<1234>");
  EXPECT_EQ(values("s1")["connection"], R"({"platform": "linux", "ssh_key": "~/key", "jump": "gate"})"_json);
}

TEST_F(AnsibleSources, FillsInPlainTemplatesAndListsTheRest) {
  read("inventory.yml", R"(all:
  hosts:
    r1.lab:
      site: {ntp: [a, b], asn: 65001}
      asn: "{{ site.asn }}"
      motd: "{{ inventory_hostname_short }} uses {{ site['ntp'][1] }}"
      literal: !unsafe "{{ 7 * 7 }}"
      login: hunter2
      ansible_password: "{{ login }}"
      api_token: "{{ lookup('env', 'TOKEN') }}"
      command: "user admin {{ ansible_password }}"
      ansible_host: "{{ missing }}"
      filtered: "{{ asn | int }}"
      circle: "{{ circle }}"
      bgp: {password: !vault "$ANSIBLE_VAULT;1.1;AES256\n3132"}
)");
  const Json host = values("r1.lab");
  EXPECT_EQ(host["asn"], 65001);
  EXPECT_EQ(host["motd"], "r1 uses b");
  EXPECT_EQ(host["literal"], "{{ 7 * 7 }}");
  EXPECT_EQ(host["login"], "<hunter2>");
  EXPECT_EQ(host["ansible_password"], "<hunter2>");
  EXPECT_EQ(host["api_token"], "secret:env:TOKEN");
  EXPECT_EQ(host["filtered"], "{{ asn | int }}");
  EXPECT_EQ(host["bgp"]["password"], "$ANSIBLE_VAULT;1.1;AES256\n3132");
  std::vector<std::string> unresolved;
  for (const auto& member : device("r1.lab").unresolved) unresolved.push_back(member.name());
  EXPECT_THAT(unresolved, ElementsAre("ansible_host", "bgp", "circle", "command", "connection", "filtered"));
}

TEST_F(AnsibleSources, HidesPasswordsHoweverTheyAreNamedOrCopied) {
  read("inventory.yml", R"(all:
  hosts:
    r1:
      accessToken: planted
      password_encrypted: planted
      pins: {passwords: [7319]}
      tacacs_servers: [{host: t1, key: planted}]
      snmp: {community: planted, location: {name: attic}}
      snmp_communities: [{name: planted, access: ro}]
      snmp_settings: {communities: [{string: planted}, {community_name: planted}]}
      urls: see https://a/ and https://me:planted@b/
      first: planted
      second: "{{ first }}"
      ansible_password: "{{ second }}"
      logins: [{user: ops, word: planted}]
      api_password: "{{ logins[0].word }}"
      root_password: "{{ 'planted' | password_hash('sha512') }}"
      old_password: "{{ other | d('planted') }}"
      bgp: {community: "65000:10", key: 5}
)");
  EXPECT_THAT(device("r1").attributes.text(), Not(HasSubstr("planted")));
  EXPECT_EQ(values("r1")["snmp_communities"], R"([{"name": "<planted>", "access": "ro"}])"_json);
  EXPECT_EQ(values("r1")["snmp"]["location"]["name"], "attic");
  EXPECT_EQ(values("r1")["pins"]["passwords"][0], "<7319>");
  EXPECT_EQ(values("r1")["logins"], R"([{"user": "ops", "word": "<planted>"}])"_json);
  EXPECT_EQ(values("r1")["tacacs_servers"], R"([{"host": "t1", "key": "<planted>"}])"_json);
  EXPECT_EQ(values("r1")["bgp"], R"({"community": "65000:10", "key": 5})"_json);
}

TEST_F(AnsibleSources, HidesCommunitiesOnEitherSideOfAMapping) {
  read("inventory.yml", R"(all:
  hosts:
    r1:
      snmp_communities: {planted: ro, planted-community: RW 10, planted_acl: 10}
      snmp: {community: {planted: {authorization: read-only}}, key: planted}
      snmp_community: {ro: planted, read-write: [planted2]}
      a: {snmp: {communities: [{planted: rw}, {noc: planted}, {secret: ro}, {snmp_ro: {view: v}}]}}
      copies: ["{{ snmp }}", "{{ snmp.key }}", "{{ a.snmp.communities[1].noc }}"]
      b: {snmp: {community: {ro: planted, acl: MGMT}}, snmp_communities: {planted: ro, acl: 10}}
      c: {snmp: {communities: {noc: {name: planted, vrf: a}, planted: {access: ro, vrf: b}}}}
      bgp: {communities: {blackhole: "65000:666"}}
)");
  EXPECT_THAT(device("r1").attributes.text(), Not(HasSubstr("planted")));
  const Json host = values("r1");
  EXPECT_EQ(host["snmp_communities"],
            R"({"<planted>": "ro", "<planted-community>": "RW 10", "<planted_acl>": 10})"_json);
  EXPECT_EQ(host["snmp"]["community"], R"({"<planted>": {"authorization": "read-only"}})"_json);
  EXPECT_EQ(host["snmp_community"], R"({"ro": "<planted>", "read-write": ["<planted2>"]})"_json);
  EXPECT_EQ(host["a"]["snmp"]["communities"], R"([{"<planted>": "rw"}, {"<noc>": "<planted>"},
      {"<secret>": "ro"}, {"<snmp_ro>": {"view": "v"}}])"_json);
  EXPECT_EQ(host["b"]["snmp"]["community"], R"({"ro": "<planted>", "acl": "MGMT"})"_json);
  EXPECT_EQ(host["c"]["snmp"]["communities"],
            R"({"noc": {"name": "<planted>", "vrf": "a"}, "<planted>": {"access": "ro", "vrf": "b"}})"_json);
  EXPECT_EQ(host["copies"], Json::array({host["snmp"], "<planted>", "<planted>"}));
  EXPECT_EQ(host["bgp"], R"({"communities": {"blackhole": "65000:666"}})"_json);
}

TEST_F(AnsibleSources, ListsVariablesThatLieTooDeepToCount) {
  write("group_vars/all.yml", "x: 1");
  write("prod/hosts", "r1");
  write("prod/group_vars/all.yml", "y: 1");
  ASSERT_EQ(read().skipped.size(), 1);
  EXPECT_THAT(inventory.skipped[0].what, HasSubstr("prod/group_vars"));
}

TEST_F(AnsibleSources, ATemplateThatDoublesIsLeftUnresolved) {
  std::string text = "[all:vars]\nv0=" + std::string(1000, 'x') + "\n";
  for (int level = 1; level < 19; ++level)
    text += fmt::format("v{0}={{{{v{1}}}}}{{{{v{1}}}}}\n", level, level - 1);
  read("hosts", text + "[g]\nr1");
  EXPECT_THAT(*device("r1").unresolved.get_text("v18"), HasSubstr("expand to more than"));
}

TEST_F(AnsibleSources, ReadsAProjectThroughItsConfiguration) {
  write("ansible.cfg", "[defaults]\ninventory = ./prod\n");
  write("site.yml", "- hosts: all");
  write("prod/a.ini", "[core]\nr1");
  write("prod/b.yml", "edge:\n  hosts:\n    r2:\n    r2: {x: 2}");
  write("prod/group_vars/all.yml", "x: 1\nshut: no");
  write("prod/group_vars/core/vault", "$ANSIBLE_VAULT;1.1;AES256\n3132");
  read();
  EXPECT_EQ(values("r1")["x"], 1);
  EXPECT_EQ(values("r2")["x"], 2);
  EXPECT_EQ(inventory.skipped.size(), 2);
  EXPECT_EQ(inventory.warnings.at(0).what, "shut");
}

}  // namespace
}  // namespace interlock::formats
