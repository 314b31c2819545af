#include "fabric/routing/quality.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "fabric/parallel.hpp"
#include "fabric/quantity.hpp"
#include "fabric/random.hpp"
#include "fabric/routing/layers.hpp"

namespace interlock::fabric {
namespace {

class TripleFinder {
 public:
  TripleFinder(const Graph& graph, const Tables& tables)
      : graph_(graph), tables_(tables), users_(graph.links()) {}

  // The first layer that completes three disjoint paths, or the number of layers if none does.
  Id find(Id source, Id destination) {
    Id layer = 0;
    while (layer < tables_.layers() && !completes(layer, source, destination)) ++layer;
    for (; !used_.empty(); used_.pop_back()) users_[used_.back()] = 0;
    return layer;
  }

 private:
  using Layers = std::uint64_t;

  bool completes(Id layer, Id router, Id destination) {
    const std::span<const Port> ports = tables_.towards(layer, destination);
    Layers clear = (Layers{1} << layer) - 1;
    while (router != destination) {
      const Arc& arc = graph_.arc(router, ports[router]);
      clear &= ~users_[arc.link];
      users_[arc.link] |= Layers{1} << layer;
      used_.push_back(arc.link);
      router = arc.to;
    }
    clear_of_[layer] = clear;
    for (Layers left = clear; left != 0; left &= left - 1) {
      if ((clear_of_[std::countr_zero(left)] & clear) != 0) return true;
    }
    return false;
  }

  const Graph& graph_;
  const Tables& tables_;
  std::vector<Layers> users_;  // By link.
  std::vector<Id> used_;
  // By layer: the earlier ones whose paths share no link with its own.
  std::array<Layers, kMaxLayers> clear_of_{};
};

}  // namespace

std::vector<double> three_disjoint_shares(const Topology& topology, const Graph& graph,
                                          const Tables& tables) {
  constexpr std::size_t kMostPairs = 1'000'000, kShares = 16;
  const std::vector<Id> sources = topology.routers_with_endpoints();
  std::vector<double> shares(tables.layers());
  if (sources.size() < 2) return shares;
  std::vector<Id> destinations = sources;
  Random(1).shuffle(destinations);
  destinations.resize(std::min(sources.size(), kMostPairs / sources.size()));
  std::mutex mutex;
  in_parallel(kShares, [&](std::size_t share) {
    TripleFinder finder(graph, tables);
    std::vector<Id> completed(tables.layers() + 1);
    for (std::size_t i = share; i < destinations.size(); i += kShares) {
      for (const Id source : sources) {
        if (source != destinations[i]) ++completed[finder.find(source, destinations[i])];
      }
    }
    const std::scoped_lock lock(mutex);
    for (Id layer = 0, sum = 0; layer < shares.size(); ++layer) shares[layer] += sum += completed[layer];
  });
  for (double& share : shares) share /= destinations.size() * (sources.size() - 1.0);
  return shares;
}

std::vector<Trial> sweep_layers(const Topology& topology, const Graph& graph, std::int64_t most_layers,
                                double target, std::uint64_t seed) {
  require_within(target, 0, 1, "the target");
  std::vector<Trial> trials(1);
  for (const double rho : {0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0}) {
    if (rho >= least_rho(graph)) trials.push_back({rho});
  }
  in_parallel(trials.size(), [&](std::size_t index) {
    Trial& trial = trials[index];
    const Tables tables = make_layers(topology, graph, most_layers, trial.rho, seed);
    const std::vector<LayerLengths> lengths = check_tables(topology, graph, tables);
    trial.shares = three_disjoint_shares(topology, graph, tables);
    trial.layers = std::ranges::lower_bound(trial.shares, std::min(target, trial.shares.back())) -
                   trial.shares.begin() + 1;
    for (Id layer = 0; layer < trial.layers; ++layer)
      trial.mean_hops += lengths[layer].mean_hops / trial.layers;
  });
  std::ranges::stable_sort(trials, {}, [&](const Trial& trial) {
    return std::tuple(-std::min(trial.share(), target), trial.layers, trial.mean_hops);
  });
  return trials;
}

}  // namespace interlock::fabric
