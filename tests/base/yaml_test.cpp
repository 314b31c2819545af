#include "base/yaml.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/errors.hpp"

namespace interlock {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string yaml_json(std::string_view text) { return YamlDocument(text, "f.yaml").root().json(); }

std::string yaml_error(std::string_view text) {
  return testing::error_of([&] { yaml_json(text); });
}

TEST(Yaml, AnEmptyDocumentIsNull) {
  for (const char* text : {"", "---\n", "# nothing\n"}) EXPECT_TRUE(parse_yaml(text, "f").is_null());
}

TEST(Yaml, TypesOnlyWhatKeepsItsText) {
  EXPECT_EQ(yaml_json("[1, -2, 0, 1.5, 1.0, true, False, ~, '7', !!str 8, !!int '9']"),
            R"([1,-2,0,1.5,1.0,true,false,null,"7","8",9])");
  for (const char* text : {"65000:10", "17.10", "010", "NO", "yes", "1e3", "0x1F", "1_000", "+1", "-0", ".5",
                           "2027-01-02", "99999999999999999999", "1.", ".inf"}) {
    EXPECT_EQ(parse_yaml(text, "f"), text);
  }
}

TEST(Yaml, WritesCanonicalJson) {
  const std::string text = "\xEF\xBB\xBFz: {b: [], a: {}}\r\n1: \"é\\n[\"\r\nnull: [[], '[']\r\n";
  EXPECT_EQ(yaml_json(text), R"({"1":"é\n[","null":[[],"["],"z":{"a":{},"b":[]}})");
}

TEST(Yaml, OwnKeysBeatMergedOnesAndEarlierMergesBeatLaterOnes) {
  EXPECT_EQ(parse_yaml("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}", "f")["c"].dump(),
            R"({"x":3,"y":1,"z":2})");
}

TEST(Yaml, RepeatedKeys) {
  EXPECT_EQ(yaml_error("a: 1\nb: 2\na: 3"), "f.yaml:3:1: the key \"a\" is already on line 1");
  std::string many;
  for (int key = 0; key < 100; ++key) many += fmt::format("k{}: {}\n", key % 99, key);
  EXPECT_EQ(yaml_error(many), "f.yaml:100:1: the key \"k0\" is already on line 1");
  const YamlDocument lenient(many, "f.yaml", YamlDocument::RepeatedKeys::last_wins);
  EXPECT_EQ(lenient.root()["k0"].text(), "99");
  EXPECT_EQ(lenient.overridden_keys().at(0).where(), "f.yaml:1:1");
}

TEST(Yaml, ErrorsGiveThePositionButNotTheText) {
  for (const char* value :
       {"\"hunter2", "*hunter2", "@hunter2", "{{ hunter2 }}", "hunter2: b: c", "hunter2\xFF"}) {
    const std::string error = yaml_error(fmt::format("a: 1\npassword: {}", value));
    EXPECT_THAT(error, StartsWith("f.yaml:2:"));
    EXPECT_THAT(error, Not(HasSubstr("hunter2")));
  }
  EXPECT_THAT(yaml_error("a: 1\n---\nb: 2"), StartsWith("f.yaml:3:1: a second document"));
}

TEST(Yaml, RefusesDeepNestingAndAliasBombs) {
  EXPECT_THAT(yaml_error(std::string(1'000'000, '[')), HasSubstr("nested more than 100 levels"));
  EXPECT_THAT(yaml_error("&a [*a]"), HasSubstr("no complete anchor"));
  std::string wide = "a0: &a0 [x]\n";
  std::string deep = wide;
  for (int level = 1; level < 200; ++level) {
    wide += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", level, level - 1);
    deep += fmt::format("a{0}: &a{0} [*a{1}]\n", level, level - 1);
  }
  EXPECT_THAT(yaml_error(wide), HasSubstr("aliases expand to more than"));
  EXPECT_THAT(yaml_error(deep), HasSubstr("nested more than 100 levels"));
}

}  // namespace
}  // namespace interlock
