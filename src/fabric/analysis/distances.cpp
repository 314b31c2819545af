#include "fabric/analysis/distances.hpp"

#include <algorithm>
#include <mutex>

#include "fabric/parallel.hpp"

namespace interlock::fabric {
namespace {

// A breadth-first search that counts shortest paths.
struct PathCounter {
  void search(const Graph& graph, Id source) {
    constexpr std::int64_t kMostPaths = std::int64_t{1} << 40;
    hops.assign(graph.routers(), kNone);
    paths.assign(graph.routers(), 0);
    queue = {source};
    hops[source] = 0;
    paths[source] = 1;
    for (Id next = 0; next < queue.size(); ++next) {
      const Id router = queue[next], further = hops[router] + 1;
      const std::int64_t ways = paths[router] = std::min(paths[router], kMostPaths);
      // The last level leads nowhere new, and in a graph of low diameter it has nearly all the arcs.
      if (queue.size() == graph.routers() && hops[router] == hops[queue.back()]) continue;
      for (const Arc& arc : graph.arcs(router)) {
        if (hops[arc.to] == kNone) {
          hops[arc.to] = further;
          queue.push_back(arc.to);
        }
        paths[arc.to] += hops[arc.to] == further ? ways : 0;
      }
    }
  }

  std::vector<Id> hops, queue;
  std::vector<std::int64_t> paths;
};

}  // namespace

Distances measure_distances(const Graph& graph, const std::vector<Id>& routers) {
  constexpr std::size_t kShares = 64, kCommonCounts = 4096;
  Distances distances;
  std::mutex mutex;
  in_parallel(kShares, [&](std::size_t share) {
    PathCounter counter;
    std::vector<std::uint64_t> by_hops(graph.routers()), by_paths(kCommonCounts);
    Histogram rare;
    for (std::size_t i = share; i < routers.size(); i += kShares) {
      counter.search(graph, routers[i]);
      for (const Id target : std::span(routers).subspan(i + 1)) {
        if (counter.hops[target] == kNone) continue;
        ++by_hops[counter.hops[target]];
        const std::int64_t paths = counter.paths[target];
        ++(paths < std::ssize(by_paths) ? by_paths[paths] : rare.counts[paths]);
      }
    }
    const std::scoped_lock lock(mutex);
    for (Id hops = 0; hops < by_hops.size(); ++hops) distances.hops.add(hops, by_hops[hops]);
    for (Id paths = 0; paths < by_paths.size(); ++paths) distances.shortest_paths.add(paths, by_paths[paths]);
    for (const auto& [paths, pairs] : rare.counts) distances.shortest_paths.add(paths, pairs);
  });
  return distances;
}

}  // namespace interlock::fabric
