#include "fabric/sim/simulation.hpp"

#include <gmock/gmock.h>

#include "fabric/design/generators.hpp"
#include "fabric/routing/layers.hpp"
#include "fabric/traffic/patterns.hpp"

namespace interlock::fabric {
namespace {

// Each router has six links, so three failures cut nobody off.
TEST(Simulation, EveryFlowFinishesWhateverTheSettings) {
  const Topology topology = hyperx(2, 4);
  const Tables tables = random_layers(topology, Graph(topology), 4, 0.7, 1);
  for (int seed = 0; seed < 288; ++seed) {
    Random random(seed);
    Pattern pattern = {pattern_names()[seed / 16 % 9], Sizes(1 + random.below(100'000))};
    if (pattern.name.starts_with("all-")) pattern.group = 8;
    Workload workload = make_workload(topology, pattern, seed);
    for (Id failures = random.below(4); failures > 0; --failures) {
      workload.failures.push_back({random.below(topology.links.size()), random.below(20) * kMicrosecond});
    }
    const Settings settings = {.protocol = static_cast<Protocol>(seed % 4),
                               .balance = static_cast<Balance>(seed / 4 % 4),
                               .latency = random.below(3) * kMicrosecond,
                               .mtu = 64 + random.below(4000),
                               .queue = 2 + random.below(20),
                               .window = 1 + random.below(60),
                               .mark = 3,
                               .until = 100 * kSecond,
                               .seed = random.bits()};
    const Outcome outcome = simulate(topology, &tables, workload, settings);
    for (Id id = 0; id < outcome.flows.size(); ++id) {
      const FlowOutcome& flow = outcome.flows[id];
      const std::int64_t bytes = workload.flows[id].bytes;
      ASSERT_NE(flow.finish, kNever) << "seed " << seed << ", flow " << id;
      ASSERT_EQ(flow.delivered, (bytes + settings.mtu - 1) / settings.mtu) << "seed " << seed;
      ASSERT_GT(flow.finish - flow.start, bytes * 80) << "seed " << seed << ": faster than its link";
    }
  }
}

TEST(Simulation, PacketsFollowTheirLayer) {
  const Topology topology = slim_fly(5);
  const Graph graph(topology);
  const Tables tables = random_layers(topology, graph, 3, 0.5, 1);
  std::set<std::vector<Id>> taken, computed;
  for (Id layer = 0; layer < 3; ++layer) computed.insert(path_in(graph, tables, layer, 0, 49));
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Outcome outcome =
        simulate(topology, &tables, {{{0, 199, 40'000}}}, {.balance = Balance::layers, .seed = seed});
    std::vector<Id> path = {0};
    while (path.back() != 49) {
      Port port = 0;
      while (outcome.ports.at(graph.arc_id(path.back(), port)).packets != 10) ++port;
      path.push_back(graph.arc(path.back(), port).to);
    }
    taken.insert(path);
  }
  EXPECT_GT(computed.size(), 1);
  EXPECT_EQ(taken, computed);
}

}  // namespace
}  // namespace interlock::fabric
