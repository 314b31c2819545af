#include "fabric/sim/forwarding.hpp"

#include "base/error.hpp"

namespace interlock::fabric {

Forwarding::Forwarding(const Topology& topology, const Graph& graph, const Tables* tables)
    : graph_(graph), tables_(tables), targets_(topology.routers_with_endpoints()), choices_{0, kNoPort} {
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
  }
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
  constexpr Id kMost = 1 << 16;
  Id paths = 1;
  for (Id router = home_of(from); router != home_of(to);) {
    const Port* const choice = &choices_[choice_at_[places_[to].row + router]];
    if (choice[0] == 0) return 0;
    paths = std::min(paths * choice[0], kMost);
    router = graph_.arc(router, choice[1]).to;
  }
  return paths;
}

}  // namespace interlock::fabric
