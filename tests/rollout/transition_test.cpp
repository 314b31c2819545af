#include "rollout/transition.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "fabric/design/generators.hpp"
#include "fabric/random.hpp"
#include "fabric/routing/layers.hpp"

namespace interlock::rollout {
namespace {

using States = std::vector<RouterState>;  // By number.

// Forwards as a Linux router does: by DSCP, a packet falls back on layer 0 where its own has no route.
bool arrives(const States& states, Id layer, Id from, Id to) {
  for (std::size_t hops = 0; from != to; ++hops) {
    const RouterState& state = states[from];
    Port port = layer < state.layers.size() ? state.layers[layer][to] : fabric::kNoPort;
    if (port == fabric::kNoPort && state.addressing.select == "dscp") port = state.layers[0][to];
    if (port == fabric::kNoPort || hops > states.size()) return false;
    from = state.neighbours[port].number;
  }
  return true;
}

bool all_arrive(const States& states, Id layers) {
  for (Id layer = 0; layer < layers; ++layer) {
    for (Id pair = 0; pair < states.size() * states.size(); ++pair) {
      if (!arrives(states, layer, pair / states.size(), pair % states.size())) return false;
    }
  }
  return true;
}

struct Deployed {
  // Changes the routers one at a time in a random order, checking the first `layers_in_use` after each.
  void move_to(const fabric::Topology& topology, const fabric::Tables& tables, Id layers_in_use) {
    Transition transition(topology, tables, addressing,
                          {states.begin(), states.begin() + topology.routers.size()});
    for (std::vector<Id> round = transition.next_round(); !round.empty(); round = transition.next_round()) {
      random.shuffle(round);
      for (const Id router : round) {
        states[router] = RouterState::from_json(transition.states()[router].to_json(), "r");
        ASSERT_TRUE(all_arrive(states, layers_in_use));
      }
    }
  }

  Addressing addressing;
  States states = States(18);
  fabric::Random random{1};
};

TEST(Transition, NoPacketIsLostInAnyOrderAndTheNewTablesResult) {
  for (const std::string select : {"dscp", "address"}) {
    Deployed deployed = {{select}};
    for (Id seed = 0, in_use = 0; seed < 6; ++seed) {
      fabric::Topology topology = fabric::slim_fly(3);
      topology.links.erase(topology.links.begin() + 7 * seed);
      const fabric::Graph graph(topology);
      const fabric::Tables tables = random_layers(topology, graph, 1 + (seed + 2) * 3 % 4, 0.5, seed);
      deployed.move_to(topology, tables, in_use);
      in_use = select == "dscp" ? 4 : std::max(in_use, tables.layers());
      ASSERT_EQ(deployed.states[0].layers.size(), select == "dscp" ? tables.layers() : in_use);
      for (Id layer = 0; layer < tables.layers(); ++layer) {
        for (Id from = 1; from < 18; ++from) {
          const RouterState& state = deployed.states[from];
          ASSERT_EQ(state.neighbours[state.layers[layer][0]].number,
                    path_in(graph, tables, layer, from, 0)[1]);
        }
      }
    }
  }
}

TEST(Transition, ARouterThatIsLeftOutStaysReachable) {
  fabric::Topology topology = fabric::slim_fly(3);
  Deployed deployed;
  deployed.move_to(topology, random_layers(topology, fabric::Graph(topology), 4, 0.5, 1), 0);
  topology.routers.pop_back();
  std::erase_if(topology.links, [](const fabric::Link& link) { return link.a == 17 || link.z == 17; });
  deployed.move_to(topology, random_layers(topology, fabric::Graph(topology), 2, 0.6, 2), 4);
  topology = fabric::slim_fly(3);
  deployed.move_to(topology, random_layers(topology, fabric::Graph(topology), 3, 0.6, 3), 4);
}

TEST(Transition, ChangingWholeRoutersInTurnWouldLosePackets) {
  const fabric::Topology topology = fabric::slim_fly(3);
  Deployed before, after;
  before.move_to(topology, random_layers(topology, fabric::Graph(topology), 4, 0.5, 1), 0);
  after.move_to(topology, random_layers(topology, fabric::Graph(topology), 4, 0.5, 2), 0);
  std::copy_n(after.states.begin(), 9, before.states.begin());
  EXPECT_FALSE(all_arrive(before.states, 4));
}

}  // namespace
}  // namespace interlock::rollout
