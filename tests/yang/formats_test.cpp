#include <gmock/gmock.h>

#include "tests/support/errors.hpp"
#include "tests/yang/model.hpp"
#include "yang/edit.hpp"
#include "yang/xml.hpp"

namespace interlock::yang {
namespace {

using testing::error_of;
using ::testing::HasSubstr;

Node xml(std::string_view text) { return read_xml(model(), text, "a.xml"); }

TEST(YangJson, WritesEachTypeAsRfc7951Does) {
  const Node tree =
      box(R"({"mtu": "+0900", "serial": 7, "gain": 1.5, "debug": {"level": "3"}, "port": {"slot": "a",
      "id": 1, "medium": "copper", "up": true, "dhcp": [null], "wavelength": 1310}})");
  EXPECT_EQ(
      text_of(tree),
      R"({"debug":{"level":3},"gain":"1.5","mtu":900,"port":[{"dhcp":[null],"id":1,"medium":"box:copper",)"
      R"("optics:wavelength":1310,"slot":"a","up":true}],"serial":"7"})");
  EXPECT_EQ(read_json(model(), to_json(tree), Origin::store), tree);
}

TEST(YangJson, NamesWhatIsWrong) {
  EXPECT_THAT(error_of([] { box(R"({"mtu": 9001})"); }), HasSubstr("/box:box/mtu: Unsatisfied range"));
  EXPECT_EQ(error_of([] { box(R"({"mut": 1})"); }), R"(/box:box has no configuration node named "mut")");
  EXPECT_EQ(error_of([] { box(R"({"uptime": 1})"); }),
            R"(/box:box has no configuration node named "uptime")");
  EXPECT_EQ(error_of([] { box(R"({"port": [{"id": 1}]})"); }),
            "an entry of /box:box/port lacks its key slot");
  EXPECT_EQ(error_of([] { box(R"({"server": ["a", "b", "a"]})"); }), "/box:box/server is given twice for a");
  EXPECT_EQ(error_of([] { box(R"({"name": "a\u0000b"})"); }),
            "/box:box/name: YANG allows no control characters in a value");
  EXPECT_EQ(
      error_of([] { box(R"({"port": [{"id": 1, "slot": "a", "dhcp": [null], "fixed": {"mask": 8}}]})"); }),
      "/box:box/port/dhcp and fixed are different cases of one choice");
  EXPECT_EQ(error_of([] { box(R"({"password": "abc"})"); }),
            "/box:box/password: the secret does not fit its type");
}

TEST(YangXml, ResolvesPrefixesInValues) {
  const Node tree = xml(R"(<box xmlns="urn:box" xmlns:x="urn:optics" xmlns:y="urn:box">
      <favourite>/y:box/y:rule[y:name='r']</favourite>
      <port><id>1</id><slot>a</slot><medium> x:fibre </medium></port></box>)");
  EXPECT_EQ(
      text_of(tree),
      R"({"favourite":"/box:box/rule[name='r']","port":[{"id":1,"medium":"optics:fibre","slot":"a"}]})");
  EXPECT_EQ(
      to_xml(tree),
      R"(<box xmlns="urn:box"><favourite xmlns:b="urn:box">/b:box/b:rule[b:name='r']</favourite><port><slot>a</slot>)"
      R"(<id>1</id><medium xmlns:o="urn:optics">o:fibre</medium></port></box>)");
}

TEST(YangXml, KeepsValuesAsText) {
  const Node tree = box(
      R"({"name": " </name><mtu>68</mtu>]]>]]> &amp; \"é\"\r\n", "tag": [" "], "extra": "<a xmlns=\"urn:x\">1</a>"})");
  EXPECT_EQ(to_xml(tree).find("]]>"), std::string::npos);
  EXPECT_EQ(text_of(xml(to_xml(tree))), text_of(tree));
  EXPECT_EQ(text_of(xml(to_xml(tree, Layout::indented))), text_of(tree));
}

TEST(YangXml, ReadsFilesAsPeopleSaveThem) {
  const Node expected = box(R"({"name": "x"})");
  EXPECT_EQ(
      xml("\xEF\xBB\xBF<?xml version=\"1.0\"?>\r\n<!-- c --><config><box><name>x</name></box></config>\r\n"),
      expected);
  EXPECT_EQ(
      xml(R"(<rpc-reply xmlns="urn:ietf:params:xml:ns:netconf:base:1.0"><data><box xmlns="urn:box"><name>
      x
    </name></box><snmp xmlns="urn:box"/></data></rpc-reply>)"),
      expected);
}

TEST(YangXml, NamesTheLineOfAFault) {
  EXPECT_THAT(error_of([] { xml("<box>\n<mtu>1</mtu></box>"); }),
              HasSubstr("a.xml:2: /box:box/mtu: Unsatisfied range"));
  EXPECT_THAT(error_of([] { xml("<box>\n\n<name></box>"); }),
              HasSubstr("a.xml:3: Opening and ending tag mismatch"));
  EXPECT_EQ(error_of([] { xml("<box xmlns='urn:bx'/>"); }),
            R"(a.xml:1: / has no configuration node named "box" in the namespace urn:bx)");
  EXPECT_EQ(error_of([] { XmlDocument("<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>", "it"); }),
            "it: a DOCTYPE is not allowed");
  std::string deep;
  for (int i = 0; i < 100000; ++i) deep += "<a>";
  EXPECT_THAT(error_of([&] { xml(deep); }), HasSubstr("Excessive depth"));
}

TEST(YangXml, FollowsOperations) {
  const Node tree = box(R"({"name": "x", "mtu": 100, "debug": {"level": 1}})");
  EXPECT_EQ(
      text_of(edited(tree, xml(R"(<box><mtu nc:operation="delete"/><debug nc:operation="replace"/></box>)"))),
      R"({"debug":{},"name":"x"})");
  EXPECT_EQ(error_of([&] { edited(tree, xml(R"(<box><name operation="create">y</name></box>)")); }),
            "cannot create /box:box/name: it exists");
  EXPECT_EQ(error_of([&] { edited(tree, xml(R"(<box><tag operation="delete">y</tag></box>)")); }),
            "cannot delete /box:box/tag[.='y']: it does not exist");
}

TEST(YangXml, BearsWithADeviceThatBreaksItsSchema) {
  const XmlDocument reply(R"(<data><box xmlns="urn:box"><mtu>0</mtu><fan xmlns="urn:other"/></box></data>)",
                          "reply");
  std::vector<Unknown> unknown;
  EXPECT_EQ(text_of(read_device_xml(model(), reply.root(), unknown)), R"({"mtu":"0"})");
  ASSERT_EQ(unknown.size(), 1);
  EXPECT_EQ(unknown[0].name, "fan");
}

}  // namespace
}  // namespace interlock::yang
