#pragma once

#include "fabric/topology.hpp"

namespace interlock::fabric {

enum class Kind : std::uint8_t { data, trimmed, ack, nack, pull };

inline constexpr std::uint8_t kShortestPaths = UINT8_MAX;

struct Packet {
  Id flow = 0;
  Id target = 0;  // An endpoint.
  Id sequence = 0;
  std::uint32_t note = 0;     // NDP: how many pulls the receiver has sent. TCP: a timestamp.
  std::uint32_t entropy = 0;  // A binary fraction, whose leading digits choose among shortest paths.
  Kind kind = Kind::data;
  std::uint8_t layer = kShortestPaths;
  std::uint8_t flowlet = 0;
  bool resent : 1 = false;
  bool marked : 1 = false;
};

}  // namespace interlock::fabric
