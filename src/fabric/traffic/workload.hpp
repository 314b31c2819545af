#pragma once

#include <vector>

#include "fabric/quantity.hpp"
#include "fabric/topology.hpp"

namespace interlock::fabric {

inline constexpr std::size_t kMaxFlows = 5'000'000;

struct Flow {
  Id from = 0;  // Two different endpoints.
  Id to = 0;
  std::int64_t bytes = 0;
  Picoseconds start = 0;
  Id waits_for = kNone;     // A trigger that starts it, in place of `start`.
  Id on_sent = kNone;       // A trigger to fire when the sender has heard that all arrived.
  Id on_received = kNone;   // One to fire when all has arrived.
  Id priority = 2'000'000;  // An NDP receiver serves lower numbers first. The default is htsim's.
};

struct Trigger {
  Id count = 1;             // Its flows start when it has fired this often,
  bool one_by_one = false;  // or else each firing starts the next of them.
};

struct Failure {
  Id link = 0;
  Picoseconds at = 0;  // Routing knows from the start of those that fail at 0.
};

// What happens to a fabric in one run.
struct Workload {
  std::vector<Flow> flows;
  std::vector<Trigger> triggers;
  std::vector<Failure> failures;
};

}  // namespace interlock::fabric
