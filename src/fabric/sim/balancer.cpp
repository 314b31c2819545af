#include "fabric/sim/balancer.hpp"

#include <bit>

namespace interlock::fabric {
namespace {

// The item at `place` in a shuffle of 0 to size - 1, with nothing stored. Each step is one-to-one on the bits
// in use, and they are repeated until the result is in range.
Id shuffled(Id place, Id size, std::uint32_t key) {
  const int bits = std::bit_width(size - 1), half = bits / 2 + 1;
  const Id mask = (Id{1} << bits) - 1;
  do {
    for (int round = 0; round < 3; ++round) {
      place = (place + std::rotr(key, 11 * round)) * 0x9e3779b5 & mask;
      place ^= place >> half;
    }
  } while (place >= size);
  return place;
}

}  // namespace

Steering Balancer::begin(Id from, Id to, Picoseconds now) {
  Steering steering = {now, random_.bits(), std::max<Id>(forwarding_.count_paths(from, to), 1)};
  begin_flowlet(steering);
  return steering;
}

void Balancer::steer(Steering& steering, Packet& packet, Picoseconds now) {
  if (settings_.balance == Balance::spray) {
    packet.entropy = spray(steering);
    return;
  }
  if (packet.kind == Kind::data) {
    if (now - std::exchange(steering.last_sent, now) > settings_.flowlet_gap) begin_flowlet(steering);
    packet.layer = steering.layer;
    packet.flowlet = steering.flowlet;
  }
  packet.entropy = steering.entropy;
}

void Balancer::begin_flowlet(Steering& steering) {
  if (settings_.balance != Balance::letflow && settings_.balance != Balance::layers) return;
  ++steering.flowlet;
  steering.entropy = random_.bits();
  if (settings_.balance == Balance::layers) steering.layer = random_.below(forwarding_.layers());
}

// Takes each path once, and then again in another order. That keeps queues shorter than random choices do.
std::uint32_t Balancer::spray(Steering& steering) {
  if (steering.turn == steering.paths) {
    steering.turn = 0;
    steering.entropy = random_.bits();
  }
  const std::uint64_t path = shuffled(steering.turn++, steering.paths, steering.entropy);
  return (path << 32 | random_.bits()) / steering.paths;
}

}  // namespace interlock::fabric
