// Random graphs of given degrees, made by swapping the ends of pairs of links.

#include <algorithm>

#include "fabric/design/generators.hpp"
#include "fabric/random.hpp"

namespace interlock::fabric {
namespace {

class Wiring {
 public:
  explicit Wiring(const Topology& topology) : neighbours_(topology.routers.size()) {
    for (const Link& link : topology.links) {
      ends.emplace_back(link.a, link.z);
      neighbours_[link.a].push_back(link.z);
      neighbours_[link.z].push_back(link.a);
    }
  }

  // Turns a-b and c-d into a-d and c-b, unless that makes a loop or a parallel link.
  void try_swap(Random& random) {
    auto& [a, b] = ends[random.below(ends.size())];
    auto& [c, d] = ends[random.below(ends.size())];
    if (random.below(2) == 0) std::swap(c, d);
    if (a == d || c == b || joined(a, d) || joined(c, b)) return;
    move_end(a, b, d);
    move_end(d, c, a);
    move_end(c, d, b);
    move_end(b, a, c);
    std::swap(b, d);
  }

  std::size_t parts() const {
    Components components(neighbours_.size());
    for (const auto& [a, z] : ends) components.join(a, z);
    return components.count();
  }

  std::vector<std::pair<Id, Id>> ends;

 private:
  bool joined(Id a, Id z) const { return std::ranges::find(neighbours_[a], z) != neighbours_[a].end(); }
  void move_end(Id router, Id from, Id to) { *std::ranges::find(neighbours_[router], from) = to; }

  std::vector<std::vector<Id>> neighbours_;
};

}  // namespace

// Swaps go in batches. One that splits the graph is taken back, and the next is smaller.
Topology equivalent_jellyfish(Topology topology, std::uint64_t seed) {
  constexpr int kSwapsPerLink = 6, kMostBatches = 1000;
  Random random(seed);
  Wiring wiring(topology);
  const std::size_t parts = wiring.parts();
  std::size_t left = kSwapsPerLink * topology.links.size(), batch = left;
  for (int round = 0; round < kMostBatches && left > 0; ++round) {
    batch = std::clamp<std::size_t>(batch, 1, left);
    Wiring trial = wiring;
    for (std::size_t i = 0; i < batch; ++i) trial.try_swap(random);
    if (trial.parts() > parts) {
      batch /= 2;
      continue;
    }
    wiring = std::move(trial);
    left -= batch;
    batch *= 2;
  }
  for (Id link = 0; link < topology.links.size(); ++link) {
    std::tie(topology.links[link].a, topology.links[link].z) = wiring.ends[link];
  }
  topology.name_ports();
  return topology;
}

}  // namespace interlock::fabric
