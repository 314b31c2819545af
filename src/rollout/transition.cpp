#include "rollout/transition.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::rollout {

using fabric::kNone;
using fabric::kNoPort;

Transition::Transition(const fabric::Topology& topology, const fabric::Tables& tables,
                       const Addressing& addressing, std::vector<RouterState> states)
    : states_(std::move(states)), changes_(1) {
  Id layers = tables.layers();
  for (const RouterState& state : states_) layers = std::max<Id>(layers, state.layers.size());
  if (layers > kMaxDeployedLayers)
    reject("routers take at most {} layers, not {}", kMaxDeployedLayers, layers);
  // An address of a layer that is given up may still be in use.
  final_layers_ = addressing.select == "address" ? layers : tables.layers();
  assign_numbers(topology, addressing);
  const fabric::Graph graph(topology);
  for (Id router = 0; router < states_.size(); ++router) rewire(topology, graph, router, layers);

  std::vector<Port> kept(states_.size());
  for (Id layer = 0; layer < layers; ++layer) {
    const Id model = layer < tables.layers() ? layer : 0;
    for (Id number = 0; number < router_by_number_.size(); ++number) {
      const Id destination = router_by_number_[number];
      if (destination == kNone) {
        for (Id router = 0; router < kept.size(); ++router)
          kept[router] = states_[router].layers[model][number];
      }
      order_changes(layer, number, destination == kNone ? kept : tables.towards(model, destination));
    }
  }
}

// A new router's number comes after all that any table has heard of.
void Transition::assign_numbers(const fabric::Topology& topology, const Addressing& addressing) {
  std::size_t count = 0;
  for (Id router = 0; router < states_.size(); ++router) {
    const RouterState& state = states_[router];
    if (state.number == kNone) continue;
    if (state.addressing != addressing) {
      reject(
          "{} is deployed with --select {} --prefix {} --subnet-length {}. To change that changes its "
          "addresses, so run `fabric withdraw` first",
          topology.routers[router].name, state.addressing.select, state.addressing.prefix,
          state.addressing.subnet_length);
    }
    count =
        std::max({count, state.number + std::size_t{1}, state.layers.empty() ? 0 : state.layers[0].size()});
  }
  for (RouterState& state : states_) {
    if (state.number == kNone) state = {addressing, static_cast<Id>(count++)};
  }
  addressing.check(count);
  router_by_number_.assign(count, kNone);
  for (Id router = 0; router < states_.size(); ++router) {
    const Id other = std::exchange(router_by_number_[states_[router].number], router);
    if (other != kNone) {
      reject("{} and {} were deployed apart and have the same address; run `fabric withdraw` on one",
             topology.routers[other].name, topology.routers[router].name);
    }
  }
}

// Lists the new neighbours first, in the order of the graph's ports, and then the old ones that entries still
// use. An entry whose port now leads to another router is void.
void Transition::rewire(const fabric::Topology& topology, const fabric::Graph& graph, Id router, Id layers) {
  RouterState& state = states_[router];
  const std::vector<RouterState::Neighbour> old = std::exchange(state.neighbours, {});
  for (const fabric::Arc& arc : graph.arcs(router)) {
    const fabric::Link& link = topology.links[arc.link];
    state.neighbours.push_back({link.a == router ? link.a_port : link.z_port, states_[arc.to].number});
  }
  std::vector<std::optional<Port>> moved(old.size());
  const auto place_of = [&](const RouterState::Neighbour& neighbour) -> Port {
    const Port place = std::ranges::find(state.neighbours, neighbour.port, &RouterState::Neighbour::port) -
                       state.neighbours.begin();
    if (place == state.neighbours.size()) state.neighbours.push_back(neighbour);
    return state.neighbours[place] == neighbour ? place : kNoPort;
  };
  state.layers.resize(layers);
  for (std::vector<Port>& ports : state.layers) {
    ports.resize(router_by_number_.size(), kNoPort);
    for (Port& port : ports) {
      if (port == kNoPort) continue;
      if (!moved[port]) moved[port] = place_of(old[port]);
      port = *moved[port];
    }
  }
}

// An entry's round is the number of entries that change on its new path, its own included.
void Transition::order_changes(Id layer, Id destination, std::span<const Port> wanted) {
  const auto next_of = [&](Id router) {
    const Id number = wanted[router] == kNoPort ? kNone : states_[router].neighbours[wanted[router]].number;
    return number < router_by_number_.size() ? router_by_number_[number] : kNone;
  };
  std::vector<Id> rounds(states_.size(), kNone), trail;
  for (Id source = 0; source < states_.size(); ++source) {
    Id router = source;
    for (; router != kNone && rounds[router] == kNone; router = next_of(router)) {
      rounds[router] = 0;
      trail.push_back(router);
    }
    for (Id round = router == kNone ? 0 : rounds[router]; !trail.empty(); trail.pop_back()) {
      router = trail.back();
      if (states_[router].layers[layer][destination] != wanted[router]) {
        if (++round == changes_.size()) changes_.emplace_back();
        changes_[round].push_back({router, destination, static_cast<std::uint16_t>(layer), wanted[router]});
      }
      rounds[router] = round;
    }
  }
}

std::vector<Id> Transition::next_round() {
  std::vector<bool> concerned(states_.size(), round_ == 0);
  if (round_ < changes_.size()) {
    for (const Change& change : changes_[round_++]) {
      states_[change.router].layers[change.layer][change.destination] = change.port;
      concerned[change.router] = true;
    }
  } else if (states_[0].layers.size() > final_layers_) {
    for (RouterState& state : states_) state.layers.resize(final_layers_);
    concerned.flip();
  }
  std::vector<Id> routers;
  for (Id router = 0; router < concerned.size(); ++router) {
    if (concerned[router]) routers.push_back(router);
  }
  return routers;
}

std::size_t Transition::changed_entries() const {
  std::size_t count = 0;
  for (const std::vector<Change>& round : changes_) count += round.size();
  return count;
}

}  // namespace interlock::rollout
