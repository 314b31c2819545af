#pragma once

#include "fabric/random.hpp"
#include "fabric/sim/forwarding.hpp"
#include "fabric/sim/settings.hpp"

namespace interlock::fabric {

// How one direction of a flow is being steered.
struct Steering {
  Picoseconds last_sent = 0;
  std::uint32_t entropy = 0;
  Id paths = 1;
  Id turn = 0;
  std::uint8_t layer = kShortestPaths;
  std::uint8_t flowlet = 0;
};

// Chooses the path of each packet where it is sent.
class Balancer {
 public:
  Balancer(const Settings& settings, const Forwarding& forwarding)
      : settings_(settings), forwarding_(forwarding), random_(settings.seed, 3) {}

  Steering begin(Id from, Id to, Picoseconds now);

  // Control packets take shortest paths: all of them when spraying, else one.
  void steer(Steering& steering, Packet& packet, Picoseconds now);

  // A sender with no gaps, as NDP's, begins a flowlet when a packet of the present one has been trimmed.
  void begin_flowlet(Steering& steering);

 private:
  std::uint32_t spray(Steering& steering);

  const Settings& settings_;
  const Forwarding& forwarding_;
  Random random_;
};

}  // namespace interlock::fabric
