#pragma once

#include <cstdint>

#include "schedule/trace.hpp"

namespace interlock::schedule {

// The defaults are the paper's network and size of run.
struct Recipe {
  std::int64_t datacenters = 16;
  std::int64_t pods = 96;      // In a datacenter.
  std::int64_t switches = 92;  // In a pod.
  std::int64_t tasks = 2000;
  double arrivals_per_hour = 10;
  double read_share = 0.5;
  double skew = 0;                // The pod of rank r is chosen in proportion to 1 / r^skew.
  double multi_region_share = 0;  // These tasks take two or three regions, one after the other.
  std::int64_t seed = 1;
};

// Throws an `input` error if a figure is out of range.
Workload generate(const Recipe& recipe);

}  // namespace interlock::schedule
