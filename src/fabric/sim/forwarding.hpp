#pragma once

#include <map>

#include "fabric/routing/tables.hpp"
#include "fabric/sim/packet.hpp"

namespace interlock::fabric {

// What the routers know: all shortest paths to each router with endpoints, and the layers if there are any.
class Forwarding {
 public:
  // A router shares packets evenly among its next hops, or with `by_path` by the paths that lie beyond each.
  Forwarding(const Topology& topology, const Graph& graph, const Tables* tables, bool by_path);

  // Finds the shortest paths again without the `broken` links. A packet whose layer leads into one of them
  // leaves its layer for those paths, so it cannot loop.
  void avoid(std::vector<bool> broken);

  Id home_of(Id endpoint) const { return places_[endpoint].router; }
  Id layers() const { return tables_->layers(); }

  // How many shortest paths join two endpoints, up to kMostPaths. Unless `by_path`, all are taken to fan out
  // as the first does. Zero if there is none.
  Id count_paths(Id from, Id to) const;

  // The port by which a packet leaves `router`, or kNoPort. That must not be its target's own router.
  Port next_port(Id router, Packet& packet) const {
    const Place& place = places_[packet.target];
    if (packet.layer != kShortestPaths) {
      const Port port = tables_->towards(packet.layer, place.router)[router];
      if (broken_.empty() || !broken_[graph_.arc(router, port).link]) return port;
      packet.layer = kShortestPaths;
    }
    const Port* const choice = &choices_[choice_at_[place.row + router]];
    if (!paths_.empty() && choice[0] > 1) [[unlikely]]
      return port_by_paths(router, {choice + 1, choice[0]}, packet);
    const std::uint64_t scaled = std::uint64_t{packet.entropy} * choice[0];
    packet.entropy = static_cast<std::uint32_t>(scaled);
    return choice[1 + (scaled >> 32)];
  }

  // Asks the cache for what next_port will read.
  void prefetch(Id router, const Packet& packet) const {
    const Place& place = places_[packet.target];
    if (packet.layer == kShortestPaths) return __builtin_prefetch(&choice_at_[place.row + router]);
    __builtin_prefetch(&tables_->towards(packet.layer, place.router)[router]);
  }

 private:
  static constexpr Id kMostPaths = UINT16_MAX;

  struct Place {
    Id router;
    Id row;  // Where that router's part of choice_at_ begins.
  };

  Id intern(const std::vector<Port>& ports);
  std::span<const Port> nearer_ports(std::size_t entry) const;
  bool count_paths_to(std::size_t row, const std::vector<Id>& hops);
  Port port_by_paths(Id router, std::span<const Port> ports, Packet& packet) const;

  const Graph& graph_;
  const Tables* tables_;
  bool by_path_;
  std::vector<Id> targets_;
  std::vector<Place> places_;  // By endpoint.
  std::vector<bool> broken_;

  // Few distinct sets of ports occur, so each is kept once, as its size and then its members.
  std::vector<Id> choice_at_;  // By target and router.
  std::vector<Port> choices_;
  std::map<std::vector<Port>, Id> known_choices_;

  // By target and router. Empty unless `by_path` makes a difference, as it does not in a whole fat tree.
  std::vector<std::uint16_t> paths_;
};

}  // namespace interlock::fabric
