#pragma once

#include <functional>

#include "fabric/routing/tables.hpp"
#include "fabric/sim/settings.hpp"
#include "fabric/traffic/workload.hpp"

namespace interlock::fabric {

inline constexpr Picoseconds kNever = INT64_MAX;
inline constexpr std::int64_t kMaxPackets = 2'000'000'000;

struct FlowOutcome {
  Picoseconds start = kNever;
  Picoseconds finish = kNever;  // When the sender heard that all had arrived.
  Id delivered = 0;             // Distinct packets.
  Id retransmitted = 0;
  Id timeouts = 0;
};

// What one direction of a link has seen.
struct PortCounts {
  std::uint64_t packets = 0;    // Sent with their payload.
  std::uint64_t headers = 0;    // Sent without: trimmed packets and control packets.
  std::uint64_t queue_sum = 0;  // Over the data packets that were let in: how many they found there.
  Id trimmed = 0;
  Id dropped = 0;
};

struct Outcome {
  std::vector<FlowOutcome> flows;
  std::vector<PortCounts> ports;  // For each arc, then towards each endpoint, then from each endpoint.
  std::uint64_t unroutable = 0;   // Packets that reached a router with no path left to their target.
  Picoseconds end = 0;            // When the last flow ended, or the time limit if that came first.
};

// Told now and then how far a run has got.
using Progress = std::function<void(Picoseconds now, std::size_t ended_flows)>;

// Follows every packet, until each flow has finished or is cut off. Equal arguments give equal outcomes.
// `tables` is needed for Balance::layers. Throws an `input` error for impossible settings.
Outcome simulate(const Topology& topology, const Tables* tables, const Workload& workload,
                 const Settings& settings, const Progress& progress = {});

}  // namespace interlock::fabric
