#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "fabric/quantity.hpp"

namespace interlock::fabric {

enum class Protocol { ndp, ndp_priority, tcp, dctcp };
inline constexpr std::array<std::string_view, 4> kProtocolNames = {"ndp", "ndp-priority", "tcp", "dctcp"};

enum class Balance { ecmp, spray, letflow, layers };
inline constexpr std::array<std::string_view, 4> kBalanceNames = {"ecmp", "spray", "letflow", "layers"};

constexpr bool trims(Protocol protocol) {
  return protocol == Protocol::ndp || protocol == Protocol::ndp_priority;
}

inline constexpr int kHeaderBytes = 64;

// All links are alike, and all data packets are full: a flow is rounded up to a whole number of them.
struct Settings {
  Protocol protocol = Protocol::ndp;
  Balance balance = Balance::spray;
  double link_speed = 100e9;
  Picoseconds latency = kMicrosecond;  // Of each link.
  std::int64_t mtu = 4000;             // Payload, to which a header is added.
  std::int64_t queue = 35;             // Each router port holds this many times `mtu` bytes of data packets.
  std::int64_t window = 50;            // Packets that a flow sends before any answer.
  std::int64_t mark = 33;              // DCTCP marks a packet that finds this many at a port.
  Picoseconds least_timeout = 200 * kMicrosecond;
  Picoseconds flowlet_gap = 50 * kMicrosecond;
  Picoseconds reroute_delay = 100 * kMicrosecond;  // From a link's failure until routing avoids it.
  Picoseconds until = kLongestTime;
  std::uint64_t seed = 1;
};

}  // namespace interlock::fabric
