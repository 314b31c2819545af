#include "yang/edit.hpp"

#include <gtest/gtest.h>
#include <libyang/libyang.h>

#include <random>

#include "tests/yang/model.hpp"
#include "yang/changes.hpp"
#include "yang/xml.hpp"

namespace interlock::yang {
namespace {

Node random_box(std::mt19937& random) {
  const auto chance = [&] { return random() % 2 == 0; };
  const auto some = [&] {
    std::vector<std::string> words = {"a", "b", "c", "d", "e", "f"};
    std::ranges::shuffle(words, random);
    words.resize(random() % 7);
    return words;
  };
  Json members = {{"tag", some()}, {"server", some()}};
  if (chance()) members["mtu"] = chance() ? 1500 : 100;
  if (chance())
    members["debug"] = chance() ? Json::object() : Json{{"level", chance() ? Json("all") : Json(1)}};
  for (const std::string& name : some())
    members["rule"].push_back({{"name", name}, {"action", chance() ? "x" : "y"}});
  for (const std::string& slot : some()) {
    Json port = {{"slot", slot}, {"id", random() % 2}, {"medium", chance() ? "copper" : "optics:fibre"}};
    if (chance())
      port.update(chance() ? R"({"dhcp": [null]})"_json : Json{{"fixed", {{chance() ? "ip" : "mask", "8"}}}});
    members["port"].push_back(port);
  }
  return box(members.dump());
}

// libyang's own reading of the text, printed as JSON.
Json as_libyang_reads(const std::string& text, LYD_FORMAT format) {
  lyd_node* tree = nullptr;
  const ly_ctx* context = model().find("box")->compiled->module->ctx;
  EXPECT_EQ(lyd_parse_data_mem(context, text.c_str(), format, LYD_PARSE_ONLY | LYD_PARSE_STRICT, 0, &tree),
            LY_SUCCESS);
  char* printed = nullptr;
  lyd_print_mem(&printed, tree, LYD_JSON, LYD_PRINT_WITHSIBLINGS);
  Json json = Json::parse(printed);
  std::free(printed);
  lyd_free_all(tree);
  return json;
}

TEST(YangEdit, ADifferenceLeadsFromAnyTreeToAnyOther) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    const Node from = random_box(random);
    const Node to = random_box(random);
    ASSERT_EQ(text_of(edited(from, difference(from, to))), text_of(to)) << text_of(from);
    ASSERT_EQ(text_of(carried(from, to, from)), text_of(to)) << text_of(from);
    ASSERT_EQ(text_of(carried(from, from, to)), text_of(to));
    ASSERT_TRUE(changes(to, edited(to, to)).empty());
  }
}

TEST(YangEdit, BothFormatsAgreeWithLibyang) {
  std::mt19937 random(2);
  for (int round = 0; round < 200; ++round) {
    const Node tree = random_box(random);
    ASSERT_EQ(as_libyang_reads(to_xml(tree), LYD_XML), to_json(tree));
    ASSERT_EQ(as_libyang_reads(to_text(to_json(tree)), LYD_JSON), to_json(tree));
    ASSERT_EQ(json_text(tree), to_text(to_json(tree)));
    ASSERT_EQ(read_xml(model(), to_xml(tree), "it"), tree);
  }
}

TEST(YangEdit, NamesOnlyWhatChanged) {
  const Node from = box(
      R"({"name": "x", "mtu": 100, "port": [{"slot": "a", "id": 1, "up": true, "dhcp": [null]}, {"slot": "a", "id": 2}]})");
  const Node to = box(
      R"({"name": "x", "port": [{"slot": "a", "id": 1, "up": true, "fixed": {"mask": 8}}, {"slot": "a", "id": 2}]})");
  EXPECT_EQ(
      to_xml(difference(from, to)),
      R"(<box xmlns="urn:box"><mtu nc:operation="delete" xmlns:nc="urn:ietf:params:xml:ns:netconf:base:1.0"/>)"
      "<port><slot>a</slot><id>1</id><fixed><mask>8</mask></fixed></port></box>");
  EXPECT_EQ(describe(changes(from, to)),
            "- /box:box/mtu: 100\n- /box:box/port[slot='a'][id='1']/dhcp\n+ "
            "/box:box/port[slot='a'][id='1']/fixed/mask: 8\n");
}

TEST(YangEdit, MovesTheFewestEntries) {
  const Node from = box(R"({"server": ["a", "b", "c", "d"]})");
  EXPECT_EQ(
      to_xml(difference(from, box(R"({"server": ["b", "c", "d", "a", "e"]})"))),
      R"(<box xmlns="urn:box"><server yang:insert="after" yang:value="d" xmlns:yang="urn:ietf:params:xml:ns:yang:1">)"
      "a</server><server>e</server></box>");
}

TEST(YangEdit, CarryingKeepsWhatOthersAdded) {
  EXPECT_EQ(text_of(carried(box(R"({"name": "x"})"), box("{}"), box(R"({"name": "x", "mtu": 100})"))),
            R"({"mtu":100})");
  // Removing a leaf from an entry does not bring back the entry.
  EXPECT_EQ(text_of(carried(box(R"({"rule": {"name": "r", "action": "x"}})"),
                            box(R"({"rule": {"name": "r"}})"), box("{}"))),
            "{}");
}

TEST(YangEdit, ADefaultIsNoChange) { EXPECT_TRUE(changes(box("{}"), box(R"({"mtu": 1500})")).empty()); }

}  // namespace
}  // namespace interlock::yang
