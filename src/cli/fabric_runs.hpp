#pragma once

#include <deque>

#include "cli/fabric_input.hpp"
#include "cli/fabric_traffic.hpp"
#include "fabric/sim/settings.hpp"

namespace interlock::cli {

// One simulation of a sweep.
struct FabricRun {
  std::string label;  // What sets it apart from the others.
  std::string file;
  const LoadedFabric* input = nullptr;
  fabric::Settings settings;
  std::int64_t layers = 0;  // To be made for the run. None if it needs none, or takes the file's.
  double rho = 0;
};

// The options of `fabric simulate` that say what to simulate. Those named in the plural are lists with
// commas.
struct RunChoices {
  std::vector<std::string> files;
  FabricInput filters;
  FabricTraffic traffic;
  std::string transports = "ndp", seeds = "1";
  std::optional<std::string> balances, layer_counts, rhos;
  std::optional<std::string> link_speed, latency, least_timeout, flowlet_gap, reroute_delay, until, mtu;
  std::optional<std::int64_t> queue, window, mark;
  std::vector<std::string> failures, random_failures;

  void add_options(Command& command);

  // Every combination. The runs point into `fabrics`, which this fills.
  std::vector<FabricRun> runs(const Console& console, std::deque<LoadedFabric>& fabrics) const;

  fabric::Workload workload(const FabricRun& run) const;
};

}  // namespace interlock::cli
