#include "network/attributes.hpp"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "network/filter.hpp"
#include "network/link.hpp"

namespace interlock::network {
namespace {

TEST(Attributes, AgreeWithAJsonObjectUnderRandomWrites) {
  const std::vector<std::string> names = {"a", "a b", "a!", "ab", "a\"", "a\\", "\n", "é", "", "{", "z"};
  const Json values =
      Json::parse(R"([1, -2.5, true, null, "", "a,\"}]\\", [], {}, [1, {"a": "]"}], {"k": [null]}])");
  std::mt19937 random(1);
  Attributes attributes;
  Json model = Json::object();
  for (int i = 0; i < 5000; ++i) {
    const std::string& name = names[random() % names.size()];
    const Json& value = values[random() % values.size()];
    if (random() % 3 == 0) {
      attributes.erase(name);
      model.erase(name);
    } else {
      attributes.set(name, to_text(value));
      model[name] = value;
    }
    ASSERT_EQ(attributes.text(), to_text(model));
    for (const std::string& other : names) ASSERT_EQ(attributes.get(other), model.value(other, Json()));
  }
}

TEST(Attributes, APatchIsUndoneByItsInverse) {
  const Attributes first = Attributes::from_json({{"a", 1}, {"b", 2}, {"d", 4}});
  const Attributes patch = Attributes::from_json({{"a", nullptr}, {"b", 3}, {"c", 5}});
  Attributes attributes = first;
  attributes.patch(patch);
  EXPECT_EQ(attributes.text(), R"({"b":3,"c":5,"d":4})");
  attributes.patch(first.inverse_of(patch));
  EXPECT_EQ(attributes, first);
}

TEST(Filter, MatchesValuesTheirSpellingsListsAndNestedNames) {
  const Attributes device = Attributes::from_json(
      Json::parse(R"({"asn": 65001, "role": "spine", "groups": ["core", "eu"], "site": {"city": "Oslo"}})"));
  const auto passes = [&](const char* where) {
    return Filter{Attributes::from_json(Json::parse(where))}.passes(device);
  };
  EXPECT_TRUE(passes(R"({"asn": 65001, "role": "spine"})"));
  EXPECT_TRUE(
      passes(R"({"asn": "65001", "groups": "eu", "site.city": "Oslo", "rack": null, "drained": false})"));
  EXPECT_FALSE(passes(R"({"role": "spin"})"));
  EXPECT_FALSE(passes(R"({"asn": null})"));
  EXPECT_TRUE((Filter{.groups = {"core", "eu"}}.passes(device)));
  EXPECT_FALSE((Filter{.groups = {"core", "us"}}.passes(device)));
}

TEST(Link, SurvivesItsKey) {
  const Link link = Link::from_key(Link{"a\",", "", "z é", "1/1", 12}.key());
  EXPECT_EQ(link.label(), "a\", -- z é:1/1 #13");
}

}  // namespace
}  // namespace interlock::network
