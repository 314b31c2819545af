// A layer holds one tree for each destination. The tree grows from the routers that have the fewest disjoint
// paths so far, each of which takes the cheapest branch that avoids the links of those paths.

#include <algorithm>
#include <tuple>

#include "fabric/random.hpp"
#include "fabric/routing/layers.hpp"

namespace interlock::fabric {
namespace {

class TreeGrower {
 public:
  TreeGrower(const Graph& graph, Id destination)
      : graph_(graph),
        destination_(destination),
        distance_(graph.hops_to(destination)),
        radius_(std::ranges::max(distance_)),
        served_(graph.routers()),
        own_links_(graph.routers()),
        avoided_(graph.links(), kNone) {}

  // Fills in one layer. `load` counts the paths on each arc in that layer, over all destinations.
  void grow(std::span<Port> ports, std::vector<Id>& load, bool minimal, Random random) {
    ports_ = ports;
    load_ = load;
    random_ = random;
    cost_.assign(graph_.routers(), kDetached);
    cost_[destination_] = 0;
    std::vector<Id> order = random_.permutation(graph_.routers());
    std::ranges::stable_sort(order, {},
                             [&](Id router) { return minimal ? distance_[router] : served_[router]; });
    for (const Id source : order) {
      if (cost_[source] == kDetached && !minimal) attach_disjointly(source);
    }
    while (std::erase_if(
               order, [&](Id source) { return cost_[source] != kDetached || attach_anyhow(source); }) > 0) {
    }
    for (Id source = 0; source < graph_.routers(); ++source) note_path(source);
  }

 private:
  // Hops weigh most, then spending a router that still lacks paths as a relay, then load.
  using Cost = std::uint64_t;
  static constexpr Cost kHop = Cost{1} << 46, kNeedyRelay = Cost{1} << 41, kDetached = Cost{1} << 63;
  static constexpr int kMostSteps = 200, kEnoughSteps = 4, kLongestBranch = 8;

  const Arc& next(Id router) const { return graph_.arc(router, ports_[router]); }
  Cost cost_of(Id router, Port port) const { return kHop + load_[graph_.arc_id(router, port)]; }

  void avoid_own_links(Id source) {
    source_ = source;
    for (const Id link : own_links_[source]) avoided_[link] = source;
  }

  bool is_clear_from(Id router) const {
    while (router != destination_ && avoided_[next(router).link] != source_) router = next(router).to;
    return router == destination_;
  }

  void attach_disjointly(Id source) {
    if (served_[source] >= std::min(graph_.arcs(source).size(), graph_.arcs(destination_).size())) return;
    avoid_own_links(source);
    best_.clear();
    steps_ = 0;
    for (Id limit = radius_ + 1; limit <= radius_ + 2 && best_.empty(); ++limit) {
      best_cost_ = (limit + 1) * kHop;
      for (Id depth = 1; depth <= std::min<Id>(limit, kLongestBranch) && best_.empty(); ++depth)
        extend(source, 0, depth);
    }
    for (; !best_.empty(); best_.pop_back()) attach(best_.back().first, best_.back().second);
  }

  // Looks for a cheap way into the tree over `depth` more links. The search is cut short once it has one, so
  // it starts at a port that varies, lest the first ports get all the load.
  void extend(Id router, Cost so_far, Id depth) {
    if (depth == 1) return join_tree(router, so_far);
    const std::span<const Arc> arcs = graph_.arcs(router);
    std::size_t port = random_.below(arcs.size());
    for (std::size_t left = arcs.size(); left > 0 && steps_ < (best_.empty() ? kMostSteps : kEnoughSteps);
         --left) {
      port = port + 1 == arcs.size() ? 0 : port + 1;
      const Id to = arcs[port].to;
      const Cost cost = so_far + cost_of(router, port) + (served_[to] <= served_[source_] ? kNeedyRelay : 0);
      if (!can_relay(to, cost, depth) || avoided_[arcs[port].link] == source_) continue;
      branch_.emplace_back(router, port);
      ++steps_;
      extend(to, cost, depth - 1);
      branch_.pop_back();
    }
  }

  void join_tree(Id router, Cost so_far) {
    const std::span<const Arc> arcs = graph_.arcs(router);
    const Id* const load = &load_[graph_.arc_id(router, 0)];
    Cost least = best_cost_;
    Port chosen = kNoPort;
    for (std::size_t port = 0; port < arcs.size(); ++port) {
      const Cost cost = so_far + kHop + load[port] + cost_[arcs[port].to];
      if (cost >= least || avoided_[arcs[port].link] == source_ || !is_clear_from(arcs[port].to)) continue;
      least = cost;
      chosen = port;
    }
    if (chosen == kNoPort) return;
    best_ = branch_;
    best_.emplace_back(router, chosen);
    best_cost_ = least;
  }

  bool can_relay(Id router, Cost cost, Id depth) const {
    return cost_[router] == kDetached && cost + std::max(distance_[router], depth - 1) * kHop < best_cost_ &&
           std::ranges::count(branch_, router, &std::pair<Id, Port>::first) == 0;
  }

  bool attach_anyhow(Id router) {
    Cost least = kDetached;
    Port chosen = kNoPort;
    for (Port port = 0; const Arc& arc : graph_.arcs(router)) {
      const Cost cost = cost_[arc.to] + cost_of(router, port);
      if (cost < least) std::tie(least, chosen) = std::pair(cost, port);
      ++port;
    }
    if (chosen != kNoPort) attach(router, chosen);
    return chosen != kNoPort;
  }

  void attach(Id router, Port port) {
    ports_[router] = port;
    cost_[router] = cost_[next(router).to] + cost_of(router, port);
    for (; router != destination_; router = next(router).to) ++load_[graph_.arc_id(router, ports_[router])];
  }

  void note_path(Id source) {
    avoid_own_links(source);
    if (!is_clear_from(source)) return;
    ++served_[source];
    for (Id router = source; router != destination_; router = next(router).to)
      own_links_[source].push_back(next(router).link);
  }

  const Graph& graph_;
  Id destination_;
  std::vector<Id> distance_;
  Id radius_;
  std::vector<Id> served_;                  // By router: how many disjoint paths it has,
  std::vector<std::vector<Id>> own_links_;  // and their links.
  std::vector<Id> avoided_;                 // By link: the last source that was told to avoid it.

  std::span<Port> ports_;
  std::span<Id> load_;
  Random random_{0};
  std::vector<Cost> cost_;  // By router: of its path in the tree.

  Id source_ = kNone;
  std::vector<std::pair<Id, Port>> branch_, best_;
  Cost best_cost_ = 0;
  int steps_ = 0;  // Relays tried for this source.
};

}  // namespace

Tables overlap_minimising_layers(const Topology& topology, const Graph& graph, std::int64_t layers,
                                 std::uint64_t seed) {
  require_connected(topology);
  Tables tables(layers, graph.routers());
  std::vector loads(layers, std::vector<Id>(2 * graph.links()));
  for (const Id destination : Random(seed).permutation(graph.routers())) {
    TreeGrower grower(graph, destination);
    for (Id layer = 0; layer < layers; ++layer) {
      grower.grow(tables.towards(layer, destination), loads[layer], layer == 0,
                  Random(seed, 1 + destination * kMaxLayers + layer));
    }
  }
  return tables;
}

}  // namespace interlock::fabric
