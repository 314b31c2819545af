#pragma once

#include <csignal>
#include <functional>
#include <string>
#include <vector>

#include "lab/lab.hpp"

namespace interlock::lab {

struct Route {
  std::string from;
  std::string to;
};

// A steady stream of UDP packets for each pair of devices.
struct Traffic {
  std::vector<Route> routes;
  std::vector<std::string> watched;  // Routers whose forwarded packets are counted.
  Duration length{};
  Duration interval{};
  double rate = 0;  // Packets a second for each route.
  int flows = 0;    // Source ports for each route, which ECMP spreads over its paths.
  int size = 0;     // Bytes of payload.
};

struct Count {
  long sent = 0;  // Including those that the sender had no route for.
  long received = 0;

  long lost() const { return sent - received; }
};

struct Measurement {
  std::vector<Count> by_route;
  std::vector<Count> by_interval;            // Of sending.
  std::vector<std::vector<long>> forwarded;  // For each interval, by each watched router.
};

// From each host to the one half-way round the list; with fewer than two hosts, between routers at the edge.
std::vector<Route> default_routes(const std::vector<Node>& nodes);

// Sends until the traffic's length has passed or `stop` is set. `started` is called as the first packets go.
Measurement measure(const Lab& lab, const Traffic& traffic, const volatile std::sig_atomic_t& stop,
                    const std::function<void()>& started);

}  // namespace interlock::lab
