#pragma once

#include <string>

#include "base/json.hpp"
#include "fabric/sim/simulation.hpp"

namespace interlock::fabric {

// One run, read in the ways that users ask for. What it is given must outlive it.
class Results {
 public:
  // Flows that start before `warm_up` are left out of the figures of completion time and throughput.
  Results(const Topology& topology, const Workload& workload, const Settings& settings, Outcome outcome,
          Picoseconds warm_up = 0);

  Json summary() const;

  // In rising order.
  std::vector<double> completion_times_us() const;
  std::vector<double> link_loads() const;  // Of each direction between routers, as a share of the whole run.

  // CSV. Each row starts with `run`, as a cell.
  static constexpr std::string_view kFlowsHeader =
      "run,flow,from,to,bytes,start_us,fct_us,gbit_s,delivered_bytes,retransmitted,timeouts\n";
  static constexpr std::string_view kLinksHeader =
      "run,from,to,port,load,packets,headers,trimmed,dropped,mean_queue\n";
  std::string flow_rows(std::string_view run) const;
  std::string link_rows(std::string_view run) const;

 private:
  bool counts(const FlowOutcome& flow) const { return flow.finish != kNever && flow.start >= warm_up_; }
  std::int64_t delivered_bytes(Id flow) const;
  double gigabits_of(Id flow) const;
  double load_of(const PortCounts& port) const;

  const Topology& topology_;
  const Workload& workload_;
  const Settings& settings_;
  Outcome outcome_;
  Picoseconds warm_up_;
};

}  // namespace interlock::fabric
