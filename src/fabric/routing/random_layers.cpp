#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.hpp"
#include "fabric/parallel.hpp"
#include "fabric/quantity.hpp"
#include "fabric/random.hpp"
#include "fabric/routing/layers.hpp"

namespace interlock::fabric {
namespace {

// The first `count` links of a random order, except that a link which joins two parts is always among them.
std::vector<bool> sample_links(const Topology& topology, std::size_t count, Random& random) {
  std::vector<bool> kept(topology.links.size());
  Components components(topology.routers.size());
  std::size_t spare = count - (topology.routers.size() - 1);
  for (const Id link : random.permutation(kept.size())) {
    const bool needed = components.join(topology.links[link].a, topology.links[link].z);
    kept[link] = needed || spare > 0;
    if (!needed && spare > 0) --spare;
  }
  return kept;
}

// Searches from 64 destinations at once, a bit for each.
class MinimalRouter {
 public:
  using Destinations = std::uint64_t;
  static constexpr Id kWidth = 64;

  MinimalRouter(const Graph& graph, const std::vector<bool>& kept, Random random)
      : exits_(graph.routers()), random_(random) {
    for (Id router = 0; router < graph.routers(); ++router) {
      for (Port port = 0; const Arc& arc : graph.arcs(router)) {
        if (kept[arc.link]) exits_[router].push_back({arc.to, port});
        ++port;
      }
    }
  }

  void route(Tables& tables, Id layer, Id first) {
    std::vector<Destinations> frontier(exits_.size()), next(exits_.size());
    for (Id bit = 0; bit < kWidth && first + bit < exits_.size(); ++bit)
      frontier[first + bit] = Destinations{1} << bit;
    std::vector<Destinations> reached = frontier;
    for (Destinations any = 1; any != 0; std::swap(frontier, next)) {
      any = 0;
      for (Id router = 0; router < exits_.size(); ++router) {
        next[router] = draw_exits(router, frontier, ~reached[router]);
        for (Destinations left = next[router]; left != 0; left &= left - 1) {
          const int bit = std::countr_zero(left);
          tables.towards(layer, first + bit)[router] = static_cast<Port>(std::exchange(draws_[bit], 0));
        }
        reached[router] |= next[router];
        any |= next[router];
      }
    }
  }

 private:
  struct Exit {
    Id to;
    Port port;
  };

  // Each neighbour on the frontier draws a lot, with its port in the low bits, and the highest wins.
  Destinations draw_exits(Id router, const std::vector<Destinations>& frontier, Destinations wanted) {
    Destinations found = 0;
    for (const Exit& exit : exits_[router]) {
      Destinations offered = frontier[exit.to] & wanted;
      found |= offered;
      for (; offered != 0; offered &= offered - 1) {
        std::uint32_t& best = draws_[std::countr_zero(offered)];
        best = std::max(best, random_.bits() << 16 | exit.port);
      }
    }
    return found;
  }

  std::vector<std::vector<Exit>> exits_;
  Random random_;
  std::array<std::uint32_t, kWidth> draws_{};
};

}  // namespace

double least_rho(const Graph& graph) {
  return graph.links() == 0 ? 0 : (graph.routers() - 1.0) / graph.links();
}

Tables random_layers(const Topology& topology, const Graph& graph, std::int64_t layers, double rho,
                     std::uint64_t seed) {
  require_connected(topology);
  const double least = std::ceil(least_rho(graph) * 1000) / 1000;
  require_within(rho, layers > 1 ? least : 0, 1, "rho, for a layer to reach every router,");
  Tables tables(layers, graph.routers());
  in_parallel(layers, [&](std::size_t layer) {
    Random random(seed, layer);
    const std::size_t count = layer == 0 ? graph.links() : std::floor(rho * graph.links() + 1e-6);
    const std::vector<bool> kept = sample_links(topology, count, random);
    MinimalRouter router(graph, kept, random);
    for (Id first = 0; first < graph.routers(); first += MinimalRouter::kWidth)
      router.route(tables, layer, first);
  });
  return tables;
}

}  // namespace interlock::fabric
