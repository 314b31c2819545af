#include "fabric/analysis/diversity.hpp"

#include <algorithm>
#include <mutex>

#include "fabric/parallel.hpp"
#include "fabric/random.hpp"

namespace interlock::fabric {
namespace {

class PathPacker {
 public:
  using Routers = std::initializer_list<Id>;

  PathPacker(const Graph& graph, Id hop_limit)
      : graph_(graph),
        hop_limit_(hop_limit),
        taken_(graph.links()),
        exits_(graph.routers()),
        visits_(graph.routers()) {}

  // The lengths of link-disjoint paths from any source to any target, shortest first.
  std::vector<Id> pack(Routers sources, Routers targets) {
    ++packing_;
    std::ranges::fill(exits_, 0);
    for (const Id target : targets) {
      for (const Arc& arc : graph_.arcs(target)) ++exits_[arc.to];
    }
    std::vector<Id> lengths;
    for (Id last = search(sources); last != kNone; last = search(sources)) {
      lengths.push_back(visits_[last].hops + 1);
      --exits_[last];
      const auto exit = std::ranges::find_if(graph_.arcs(last), [&](const Arc& arc) {
        return taken_[arc.link] != packing_ && std::ranges::count(targets, arc.to) > 0;
      });
      taken_[exit->link] = packing_;
      for (; visits_[last].hops > 0; last = visits_[last].back.to) taken_[visits_[last].back.link] = packing_;
    }
    return lengths;
  }

 private:
  struct Visit {
    std::uint64_t search = 0;
    Id hops = 0;
    Arc back{};
  };

  // The nearest router with a free link to a target. Stopping a hop early saves the largest level.
  Id search(Routers sources) {
    ++search_;
    queue_ = sources;
    for (const Id source : sources) {
      visits_[source] = {search_};
      if (exits_[source] > 0) return source;
    }
    for (Id next = 0; next < queue_.size(); ++next) {
      const Id router = queue_[next], hops = visits_[router].hops + 1;
      if (hops >= hop_limit_) break;
      for (const Arc& arc : graph_.arcs(router)) {
        if (visits_[arc.to].search == search_ || taken_[arc.link] == packing_) continue;
        visits_[arc.to] = {search_, hops, {router, arc.link}};
        if (exits_[arc.to] > 0) return arc.to;
        queue_.push_back(arc.to);
      }
    }
    return kNone;
  }

  const Graph& graph_;
  Id hop_limit_;
  Id packing_ = 0;
  std::uint64_t search_ = 0;
  std::vector<Id> taken_, exits_, queue_;
  std::vector<Visit> visits_;
};

std::vector<Id> draw_distinct(const std::vector<Id>& routers, std::size_t count, Random& random) {
  std::vector<Id> drawn;
  while (drawn.size() < std::min(count, routers.size())) {
    const Id router = routers[random.below(routers.size())];
    if (std::ranges::count(drawn, router) == 0) drawn.push_back(router);
  }
  return drawn;
}

}  // namespace

Diversity measure_diversity(const Graph& graph, const std::vector<Id>& routers, Id hop_limit,
                            std::size_t samples, std::uint64_t seed) {
  constexpr std::size_t kShares = 32;
  Diversity diversity;
  if (routers.size() < 2) return diversity;
  std::mutex mutex;
  in_parallel(kShares, [&](std::size_t share) {
    PathPacker packer(graph, hop_limit);
    for (std::size_t sample = share; sample < samples; sample += kShares) {
      Random random(seed, sample);
      const std::vector<Id> drawn = draw_distinct(routers, 4, random);
      const std::vector<Id> lengths = packer.pack({drawn[0]}, {drawn[1]});
      std::optional<std::int64_t> lost;
      if (drawn.size() == 4 && sample < (samples + 1) / 2) {
        const auto paths_to = [&](PathPacker::Routers targets) {
          return std::ssize(packer.pack({drawn[0], drawn[2]}, targets));
        };
        lost = paths_to({drawn[1]}) + paths_to({drawn[3]}) - paths_to({drawn[1], drawn[3]});
      }
      const std::scoped_lock lock(mutex);
      diversity.disjoint.add(std::ssize(lengths));
      diversity.disjoint_shortest.add(lengths.empty() ? 0 : std::ranges::count(lengths, lengths.front()));
      if (lost) diversity.interference.add(*lost);
    }
  });
  return diversity;
}

}  // namespace interlock::fabric
