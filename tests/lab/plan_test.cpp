#include "lab/plan.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

namespace interlock::lab {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

Device device(const std::string& name, const Json& attributes = Json::object()) {
  return {name, network::Attributes::from_json(attributes)};
}

TEST(Plan, TellsHostsFromRouters) {
  EXPECT_TRUE(is_host(device("PC1")));
  EXPECT_TRUE(is_host(device("a", {{"groups", {"hosts"}}})));
  EXPECT_TRUE(is_host(device("leaf1-server2", {{"role", "server"}})));
  EXPECT_FALSE(is_host(device("host-gateway", {{"image", "frrouting/frr:10"}})));
  EXPECT_FALSE(is_host(device("pc1", {{"lab_role", "router"}})));
  EXPECT_FALSE(is_host(device("Ghost Town")));
}

TEST(Plan, GivesEveryNodeAndPortAUsableName) {
  const Plan plan = make_plan(
      {device("New York"), device("new-york")},
      {{{"New York", "", "new-york", "GigabitEthernet0/0/0/1"}}, {{"New York", "eth1", "new-york", "lo"}}});
  EXPECT_THAT(plan.nodes, ElementsAre(Field(&Node::id, "new-york"), Field(&Node::id, "new-yorkn1")));
  EXPECT_THAT(plan.nodes[0].ports, ElementsAre(Field(&Port::name, "eth2"), Field(&Port::name, "eth1")));
  EXPECT_THAT(plan.nodes[1].ports,
              ElementsAre(Field(&Port::name, "Gihernet0-0-0-1"), Field(&Port::name, "eth1")));
}

TEST(Plan, KnowsAClosNetworkFromARing) {
  const std::vector<Device> devices = {device("a"), device("b"), device("c"), device("x"), device("y")};
  std::vector<Cable> cables;
  for (const char* leaf : {"a", "b", "c"}) {
    for (const char* spine : {"x", "y"}) cables.push_back({{leaf, "", spine, ""}});
  }
  EXPECT_TRUE(make_plan(devices, cables).layered);
  EXPECT_FALSE(make_plan({devices.begin(), devices.begin() + 3},
                         {{{"a", "", "b", ""}}, {{"b", "", "c", ""}}, {{"c", "", "a", ""}}})
                   .layered);
}

}  // namespace
}  // namespace interlock::lab
