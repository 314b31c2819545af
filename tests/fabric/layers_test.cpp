#include "fabric/routing/layers.hpp"

#include <gmock/gmock.h>

#include <set>

#include "fabric/design/generators.hpp"
#include "fabric/routing/quality.hpp"
#include "interlock/error.hpp"

namespace interlock::fabric {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<Topology> small_topologies() {
  Topology doubled = hyperx(2, 3);
  const std::vector<Link> links = doubled.links;
  doubled.links.insert(doubled.links.end(), links.begin(), links.end());
  return {slim_fly(4),         dragonfly(2),        fat_tree(6),       xpander(4, 5, 1),
          jellyfish(70, 5, 1), jellyfish(20, 2, 1), complete_graph(6), doubled};
}

std::set<Id> links_on_path(const Graph& graph, const Tables& tables, Id layer, Id from, Id to) {
  std::set<Id> links;
  for (const Id router : path_in(graph, tables, layer, from, to)) {
    if (router != to) links.insert(graph.arc(router, tables.towards(layer, to)[router]).link);
  }
  return links;
}

bool has_disjoint_triple(const std::vector<std::set<Id>>& paths) {
  for (std::size_t a = 0; a < paths.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      for (std::size_t c = 0; c < b; ++c) {
        std::set<Id> all = paths[a];
        all.insert(paths[b].begin(), paths[b].end());
        all.insert(paths[c].begin(), paths[c].end());
        if (all.size() == paths[a].size() + paths[b].size() + paths[c].size()) return true;
      }
    }
  }
  return false;
}

TEST(Layers, AreCompleteAndTheFirstIsShortest) {
  for (const Topology& topology : small_topologies()) {
    const Graph graph(topology);
    for (const auto rho : {std::optional<double>(), {std::ceil(least_rho(graph) * 100) / 100}, {1.0}}) {
      const Tables tables = make_layers(topology, graph, 4, rho, 7);
      ASSERT_EQ(check_tables(topology, graph, tables).size(), 4);
      for (Id to = 0; to < graph.routers(); ++to) {
        const std::vector<Id> hops = graph.hops_to(to);
        for (Id from = 0; from < graph.routers(); ++from)
          ASSERT_EQ(path_in(graph, tables, 0, from, to).size(), hops[from] + 1);
      }
    }
  }
}

TEST(Layers, ARandomLayerUsesItsShareOfTheLinks) {
  const Topology topology = slim_fly(5);
  const Graph graph(topology);
  const Tables tables = random_layers(topology, graph, 2, 0.6, 1);
  std::set<Id> used;
  for (const Link& link : topology.links) used.merge(links_on_path(graph, tables, 1, link.a, link.z));
  EXPECT_EQ(used.size(), 105);
}

TEST(Layers, TheDisjointShareAgreesWithBruteForce) {
  for (const Topology& topology : {slim_fly(4), fat_tree(6)}) {
    const Graph graph(topology);
    const Tables tables = random_layers(topology, graph, 6, 0.6, 3);
    double pairs = 0, served = 0;
    for (const Id from : topology.routers_with_endpoints()) {
      for (const Id to : topology.routers_with_endpoints()) {
        std::vector<std::set<Id>> paths(6);
        for (Id layer = 0; layer < 6; ++layer) paths[layer] = links_on_path(graph, tables, layer, from, to);
        pairs += from != to ? 1 : 0;
        served += from != to && has_disjoint_triple(paths) ? 1 : 0;
      }
    }
    EXPECT_GT(served, 0);
    EXPECT_DOUBLE_EQ(three_disjoint_shares(topology, graph, tables).back(), served / pairs);
  }
}

TEST(Layers, TheCheckFindsLoopsAndDeadEnds) {
  const Topology topology = complete_graph(3);
  const Graph graph(topology);
  Tables tables = random_layers(topology, graph, 2, 1, 1);
  const auto check = [&] { check_tables(topology, graph, tables); };
  tables.towards(1, 2)[0] = tables.towards(1, 2)[1] = 0;
  EXPECT_THAT(check, ThrowsMessage<Error>(HasSubstr("layer 1 loops at r0 on the way to r2")));
  tables.towards(1, 2)[1] = kNoPort;
  EXPECT_THAT(check, ThrowsMessage<Error>(HasSubstr("layer 1 has no next hop at r1")));
}

}  // namespace
}  // namespace interlock::fabric
