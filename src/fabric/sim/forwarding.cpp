#include "fabric/sim/forwarding.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace interlock::fabric {

Forwarding::Forwarding(const Topology& topology, const Graph& graph, const Tables* tables, bool by_path)
    : graph_(graph),
      tables_(tables),
      by_path_(by_path),
      targets_(topology.routers_with_endpoints()),
      choices_{0, kNoPort} {
  const std::size_t entries = targets_.size() * graph.routers();
  if (entries > kMaxTableEntries)
    reject("this fabric needs {} routes, and the simulator's limit is {}", entries, kMaxTableEntries);
  choice_at_.resize(entries);
  for (Id row = 0; const Id router : targets_) {
    places_.insert(places_.end(), topology.routers[router].endpoints, {router, row});
    row += graph.routers();
  }
  known_choices_[{}] = 0;
}

void Forwarding::avoid(std::vector<bool> broken) {
  broken_ = std::move(broken);
  std::vector<Port> nearer;
  std::vector<Id> single_choices(kMaxPorts);
  paths_.assign(by_path_ ? choice_at_.size() : 0, 0);
  bool even = true;
  for (std::size_t entry = 0; const Id target : targets_) {
    const std::vector<Id> hops = graph_.hops_to(target, broken_);
    for (Id router = 0; router < graph_.routers(); ++router) {
      nearer.clear();
      for (Port port = 0; const Arc& arc : graph_.arcs(router)) {
        if (hops[arc.to] < hops[router] && (broken_.empty() || !broken_[arc.link])) nearer.push_back(port);
        ++port;
      }
      if (nearer.size() == 1 && single_choices[nearer[0]] == 0) single_choices[nearer[0]] = intern(nearer);
      choice_at_[entry++] = nearer.size() == 1 ? single_choices[nearer[0]] : intern(nearer);
    }
    if (by_path_) even &= count_paths_to(entry - graph_.routers(), hops);
  }
  if (even) paths_ = decltype(paths_)();
}

std::span<const Port> Forwarding::nearer_ports(std::size_t entry) const {
  const Port* const choice = &choices_[choice_at_[entry]];
  return {choice + 1, choice[0]};
}

// Fills in one target's row of paths_. True if each router's next hops all have equally many.
bool Forwarding::count_paths_to(std::size_t row, const std::vector<Id>& hops) {
  std::vector<Id> nearest_first(graph_.routers());
  std::iota(nearest_first.begin(), nearest_first.end(), 0);
  std::ranges::sort(nearest_first, {}, [&](Id router) { return hops[router]; });
  bool even = true;
  for (const Id router : nearest_first) {
    const std::span<const Port> ports = nearer_ports(row + router);
    const auto beyond = [&](Port port) { return paths_[row + graph_.arc(router, port).to]; };
    Id paths = hops[router] == 0 ? 1 : 0;
    for (const Port port : ports) {
      paths += beyond(port);
      even &= beyond(port) == beyond(ports[0]);
    }
    paths_[row + router] = std::min(paths, kMostPaths);
  }
  return even;
}

// The entropy picks one of all the paths, and becomes that path's place among those of its port.
Port Forwarding::port_by_paths(Id router, std::span<const Port> ports, Packet& packet) const {
  const std::size_t row = places_[packet.target].row;
  const auto beyond = [&](Port port) -> std::uint64_t { return paths_[row + graph_.arc(router, port).to]; };
  std::uint64_t paths = 0;
  for (const Port port : ports) paths += beyond(port);
  std::uint64_t place = packet.entropy * paths;
  for (; place >> 32 >= beyond(ports[0]); ports = ports.subspan(1)) place -= beyond(ports[0]) << 32;
  packet.entropy = place / beyond(ports[0]);
  return ports[0];
}

Id Forwarding::intern(const std::vector<Port>& ports) {
  const auto [known, added] = known_choices_.try_emplace(ports, choices_.size());
  if (added) {
    choices_.push_back(ports.size());
    choices_.insert(choices_.end(), ports.begin(), ports.end());
  }
  return known->second;
}

Id Forwarding::count_paths(Id from, Id to) const {
  if (!paths_.empty()) return paths_[places_[to].row + home_of(from)];
  Id paths = 1;
  for (Id router = home_of(from); router != home_of(to);) {
    const std::span<const Port> ports = nearer_ports(places_[to].row + router);
    if (ports.empty()) return 0;
    paths = std::min<Id>(paths * ports.size(), kMostPaths);
    router = graph_.arc(router, ports[0]).to;
  }
  return paths;
}

}  // namespace interlock::fabric
