#pragma once

#include "atlas/fleet.hpp"
#include "rollout/router_state.hpp"

namespace interlock::atlas {

// A device with the routing layers that were deployed to it, if any.
class Router {
 public:
  Router(const Fleet& fleet, NameId id);

  std::size_t layers() const { return state_.layers.size(); }

  // The port by which a layer sends packets for `destination`. Null if it has no such route.
  const std::string* port_to(const Router& destination, std::size_t layer) const;

  // Nothing if the port has no link, or one to a device that is not in the fleet.
  std::optional<NameId> peer_at(const std::string& port) const;

  // The neighbours that a layer sends anything to.
  std::vector<NameId> next_hops(std::size_t layer) const;

 private:
  rollout::RouterState state_;
  TextMap<NameId> peers_;  // By port.
};

// The answer to GET /paths: the way that each deployed layer gives or, without layers, a shortest one over
// the links. The census's links must be whole.
std::string trace_paths(const Fleet& fleet, std::string_view from, std::string_view to);

}  // namespace interlock::atlas
