#pragma once

#include "cli/command.hpp"
#include "fabric/traffic/workload.hpp"

namespace interlock::cli {

// The options that describe a workload.
struct FabricTraffic {
  std::optional<std::string> matrix;
  std::string pattern;
  std::optional<std::string> size, sizes, duration;
  std::optional<std::int64_t> offset, group;
  std::optional<double> rate;
  bool remap = false;

  void add_options(Command& command);
  bool given() const { return matrix || !pattern.empty(); }

  fabric::Workload workload(const fabric::Topology& topology, std::uint64_t seed) const;
};

}  // namespace interlock::cli
