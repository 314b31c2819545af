#pragma once

#include <map>
#include <string>

#include "frr/router.hpp"

namespace interlock::frr {

// An established BGP session.
struct Peer {
  std::string vrf;
  std::string address;  // With its interface, if it is link-local.
  long updates_sent = 0;
  long updates_received = 0;
  long queued = 0;
  Duration advertisement_interval{};
  bool has_our_routes = false;
  bool deaf_to_drain = false;  // It is external, and is sent routes without their communities.
};

// By the name that the configuration gives each.
using Peers = std::map<std::string, Peer>;

Peers established_peers(Router& router);

// Waits until each of the peers `before` a change to all routes has been told of it, and no more updates pass
// either way. Throws if updates are still queued at the call's deadline.
void await_announcement(Router& router, const Peers& before);

// Waits until the sessions `before` a restart are back and have exchanged their routes. Throws if they are
// not.
void await_sessions(Router& router, const Peers& before);

}  // namespace interlock::frr
