#pragma once

#include <cstdint>
#include <string>

#include "fabric/topology.hpp"

namespace interlock::rollout {

using fabric::Id;

inline constexpr Id kMaxDeployedLayers = 16;

// How packets name their destination and their layer. The prefix is cut into 16 blocks, and each router has
// the subnet of its number in a block. By DSCP only the first block is used; by address, one for each layer.
struct Addressing {
  std::string select = "dscp";  // Or "address".
  std::string prefix = "10.128.0.0/10";
  std::int64_t subnet_length = 24;

  // Throws an `input` error unless the prefix is an IPv4 network with room for this many routers.
  void check(std::size_t routers) const;

  // The router's own address: the first of its subnet.
  std::string address(Id number, Id layer) const;

  bool operator==(const Addressing&) const = default;
};

// Layer 0 carries all packets but those with one of these values, which RFC 2474 keeps for local use.
constexpr int dscp_of(Id layer) { return layer == 0 ? 0 : static_cast<int>(4 * layer - 1); }

}  // namespace interlock::rollout
