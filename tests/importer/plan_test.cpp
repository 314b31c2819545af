#include "importer/plan.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <random>

#include "network/link.hpp"

namespace interlock::importer {
namespace {

using formats::Device;
using network::Attributes;
using network::Change;
using network::Subject;
using ::testing::ElementsAre;
using ::testing::SizeIs;

Device row(std::string name, std::string id = "", const Json& attributes = Json::object()) {
  return {std::move(name), std::move(id), Attributes::from_json(attributes)};
}

formats::Link cable(std::string a, std::string a_port, std::string z, std::string z_port) {
  return {{.id = std::move(a), .port = std::move(a_port)}, {.id = std::move(z), .port = std::move(z_port)}};
}

class Importing : public ::testing::Test {
 protected:
  // Also checks that doing it again would change nothing.
  Json merge(std::vector<Device> devices, std::vector<formats::Link> links = {}) {
    request.inventory = {.devices = std::move(devices), .links = std::move(links)};
    Plan plan = plan_import(decode_request(encode(request)), view, false);
    for (Change& change : plan.changes) view.apply(change);
    view.commit_to(inventory);
    EXPECT_THAT(plan_import(request, view, false).changes, SizeIs(0));
    return Json::parse(plan.report);
  }

  void task_sets(const std::string& key, const Json& patch, Subject subject = Subject::device) {
    Change change = {Change::Kind::update, subject, key, {Attributes::from_json(patch)}};
    view.apply(change);
  }

  std::vector<std::string> names() const { return view.devices(region::Region::from_pattern(".*")); }
  Json values(std::string_view name) const { return view.device(name)->attributes.to_json(); }

  std::vector<std::string> links() const {
    std::vector<std::string> labels;
    for (const std::string& key : view.links_within(names()))
      labels.push_back(network::Link::from_key(key).label());
    return labels;
  }

  Request request = {"first"};
  network::Inventory inventory;
  network::Draft view{inventory};
};

TEST_F(Importing, FollowsTheSourceButKeepsWhatTasksSet) {
  merge({row("r", "", {{"changed", 1}, {"dropped", 1}, {"both", 1}, {"unset", 1}, {"set", 1}})});
  task_sets("r", {{"both", 9}, {"unset", nullptr}, {"set", 9}, {"own", 9}});
  const Device now = row("r", "", {{"changed", 2}, {"both", 2}, {"unset", 1}, {"new", 2}});
  EXPECT_THAT(merge({now})["kept"], SizeIs(2));
  EXPECT_EQ(values("r"), Json({{"changed", 2}, {"both", 9}, {"set", 9}, {"own", 9}, {"new", 2}}));
  request.overwrite = true;
  merge({now});
  EXPECT_EQ(values("r"),
            Json({{"changed", 2}, {"both", 2}, {"unset", 1}, {"set", 9}, {"own", 9}, {"new", 2}}));
}

TEST_F(Importing, AValueIsUnresolvedOnlyWhileItIsTheSources) {
  Device device = row("r", "", {{"a", "{{ x }}"}, {"b", "{{ x }}"}});
  device.unresolved = Attributes::from_json({{"a", "why"}, {"b", "why"}});
  merge({device});
  EXPECT_EQ(view.device("r")->notes.get("unresolved").size(), 2);
  merge({row("r", "", {{"a", 1}})});
  EXPECT_FALSE(view.device("r")->notes.find("unresolved"));
}

TEST_F(Importing, RemovesOnlyWhenAskedAndOnlyItsOwn) {
  merge({row("a", "1"), row("b", "2"), row("shared", "3", {{"site", 1}})}, {cable("1", "e", "2", "e")});
  request.source = "second";
  merge({row("other"), row("shared", "", {{"rack", 2}})});
  request.source = "first";
  EXPECT_THAT(merge({row("a", "1")})["kept"], SizeIs(2));
  EXPECT_THAT(links(), SizeIs(1));
  request.prune = true;
  merge({row("a", "1")});
  EXPECT_THAT(names(), ElementsAre("a", "other", "shared"));
  EXPECT_EQ(values("shared"), Json({{"site", 1}, {"rack", 2}}));
  EXPECT_THAT(links(), SizeIs(0));
}

TEST_F(Importing, ARenameCarriesValuesAndLinksEvenInASwap) {
  merge({row("a", "1"), row("b", "2")}, {cable("1", "e1", "2", "e2")});
  task_sets("a", {{"own", 9}});
  merge({row("b", "1"), row("a", "2")}, {cable("2", "e2", "1", "e1")});
  EXPECT_EQ(values("b"), Json({{"own", 9}}));
  EXPECT_THAT(links(), ElementsAre("b:e1 -- a:e2"));
}

TEST_F(Importing, KnowsACopyOfASourceByItsIdsButNotAnotherSystem) {
  merge({row("a", "1"), row("b", "2"), row("", "3")});
  request.source = "copy";
  merge({row("a", "1"), row("c", "2"), row("", "3")});
  EXPECT_THAT(names(), ElementsAre("a", "c", "unnamed-3"));
  request.source = "another";
  merge({row("x", "1"), row("", "3", {{"site", 1}})});
  EXPECT_THAT(names(), ElementsAre("a", "c", "unnamed-3", "unnamed-3-2", "x"));
}

TEST_F(Importing, NamesStayAsRepeatsComeAndGo) {
  merge({row("a", "1"), row("b", "2"), row("b", "3"), row("b-3", "4")});
  EXPECT_THAT(names(), ElementsAre("a", "b-2", "b-3", "b-3-2"));
  request.prune = true;
  merge({row("a", "5"), row("a", "1"), row("b", "2")});
  EXPECT_THAT(names(), ElementsAre("a", "a-5", "b-2"));
}

TEST_F(Importing, RowsWithNoIdentityAreKnownByTheirValues) {
  const auto at = [](const char* site, int version) {
    return row("sw", "", {{"site", site}, {"os", version}, {"role", 1}});
  };
  merge({at("ams", 1)});
  merge({at("lon", 1), at("ams", 1), row(""), row("")});
  const std::vector<std::string> before = names();
  ASSERT_THAT(before, SizeIs(4));
  merge({row(""), at("ams", 2), row(""), at("lon", 2)});
  EXPECT_EQ(names(), before);
  EXPECT_EQ(values("sw"), Json({{"site", "ams"}, {"os", 2}, {"role", 1}}));
}

TEST_F(Importing, LinksFollowTheSourceUnlessTasksHaveSetValues) {
  const std::vector<Device> devices = {row("a", "1"), row("b", "2")};
  const Json report =
      merge(devices, {cable("1", "", "2", ""), cable("2", "", "1", ""), cable("1", "x", "2", "x"),
                      cable("2", "x", "1", "x"), cable("1", "y", "2", "y"), cable("1", "z", "9", "z")});
  EXPECT_THAT(report["skipped"], SizeIs(2));
  EXPECT_THAT(links(), SizeIs(4));
  task_sets(network::Link{"a", "y", "b", "y"}.key(), {{"own", 9}}, Subject::link);
  merge(devices, {cable("1", "x", "2", "x")});
  EXPECT_THAT(links(), ElementsAre("a:x -- b:x", "a:y -- b:y"));
  request.source = "second";
  merge(devices, {cable("1", "x", "2", "w")});
  EXPECT_THAT(links(), ElementsAre("a:x -- b:w", "a:y -- b:y"));
}

// Few names and ids, so that they collide, swap and return.
TEST_F(Importing, RandomHistoriesKeepEachIdsOwnValues) {
  std::mt19937 random(7);
  for (int round = 0; round < 300; ++round) {
    std::vector<Device> devices;
    std::vector<formats::Link> cables;
    for (int id = 0; id < 8; ++id) {
      if (random() % 4 == 0) continue;
      devices.push_back(
          row(std::array{"", "a", "b", "c", "a-1", "d"}[random() % 6], std::to_string(id), {{"id", id}}));
      cables.push_back(cable(devices.back().id, "", devices[random() % devices.size()].id, ""));
    }
    std::ranges::shuffle(devices, random);
    request.prune = round % 3 == 0;
    merge(devices, cables);
    std::set<int> ids;
    for (const std::string& name : names()) {
      const Json device = values(name);
      ASSERT_TRUE(ids.insert(device["id"].get<int>()).second);
      ASSERT_EQ(device.value("mark", device["id"]), device["id"]);
      task_sets(name, {{"mark", device["id"]}});
    }
    for (const Device& device : devices) ASSERT_TRUE(ids.contains(std::stoi(device.id)));
    if (!request.prune) continue;
    ASSERT_EQ(ids.size(), devices.size());
    ASSERT_EQ(links().size(), cables.size());
  }
}

}  // namespace
}  // namespace interlock::importer
