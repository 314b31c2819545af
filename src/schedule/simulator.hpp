#pragma once

#include <string>
#include <vector>

#include "lock/table.hpp"
#include "schedule/trace.hpp"

namespace interlock::schedule {

enum class Granularity { region, device, datacenter };

struct Setup {
  Granularity locks = Granularity::region;
  lock::Policy policy = lock::kDefaultPolicy;
  bool snapshot_reads = false;  // Readers take no locks.
  double rate = 1;              // Arrivals come this many times as fast.
  std::string datacenter_pattern = R"(dc\d+(?:_\d+)*)";
};

struct Outcome {
  struct Run {
    Time arrival;
    std::vector<Time> grants;  // Of each stage, in the run that ended.
    Time end;
    Duration wait{};  // All from arrival to end but the work, so work lost to a deadlock counts.
    int aborts = 0;
  };

  // The state after an event.
  struct Step {
    Time time;
    std::size_t queue = 0;
    std::size_t locks = 0;
    double decision_us = 0;  // Real time spent in the scheduler.
  };

  std::vector<Run> runs;  // In the trace's order.
  std::vector<Step> steps;
};

// Replays a trace. A deadlock's victim starts again at once, asking first for all that it turned out to need.
Outcome simulate(const Trace& trace, const region::NameIndex& devices, const Setup& setup);

}  // namespace interlock::schedule
