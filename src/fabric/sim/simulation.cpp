#include "fabric/sim/simulation.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "fabric/sim/transport.hpp"

namespace interlock::fabric {
namespace {

// What happens at times that are known beforehand.
struct Happening {
  enum class What { cut, reroute, start };

  Picoseconds at;
  What what;
  Id subject;  // A link or a flow.

  auto operator<=>(const Happening&) const = default;
};

std::vector<Happening> agenda_of(const Workload& workload, const Settings& settings) {
  std::vector<Happening> agenda;
  for (const Failure& failure : workload.failures) {
    agenda.push_back({failure.at, Happening::What::cut, failure.link});
    agenda.push_back(
        {failure.at == 0 ? 0 : failure.at + settings.reroute_delay, Happening::What::reroute, failure.link});
  }
  for (Id flow = 0; flow < workload.flows.size(); ++flow) {
    if (workload.flows[flow].waits_for == kNone)
      agenda.push_back({workload.flows[flow].start, Happening::What::start, flow});
  }
  std::ranges::sort(agenda);
  return agenda;
}

void check_settings(const Workload& workload, const Settings& settings) {
  require_within(settings.mtu, kHeaderBytes, 65536, "the MTU");
  require_within(settings.queue, 2, 20'000, "the queue, in packets,");
  require_within(settings.window, 1, 1'000'000, "the window");
  require_within(settings.mark, 1, 20'000, "the marking threshold");
  require_within(in_microseconds(settings.latency), 0, 1e6, "the latency, in microseconds,");
  double packets = 0;
  for (const Flow& flow : workload.flows) packets += static_cast<double>(flow.bytes) / settings.mtu;
  if (packets > kMaxPackets)
    reject("that workload has {:.0f} packets, and the limit is {}", packets, kMaxPackets);
}

class Simulation {
 public:
  Simulation(const Topology& topology, const Tables* tables, const Workload& workload,
             const Settings& settings, const Progress& progress)
      : settings_(settings),
        progress_(progress),
        agenda_(agenda_of(workload, settings)),
        graph_(topology),
        forwarding_(topology, graph_, tables, settings.balance == Balance::spray),
        network_(topology, graph_, forwarding_, settings),
        transport_((trims(settings.protocol) ? make_ndp : make_tcp)(
            {workload, settings, forwarding_, network_, static_cast<Id>(topology.endpoints())})) {}

  Outcome run() {
    const auto is_start = [](const Happening& happening) { return happening.what == Happening::What::start; };
    std::size_t unstarted = std::ranges::count_if(agenda_, is_start);
    for (const Happening& happening : agenda_) {
      if (happening.at > network_.now()) run_until(happening.at, unstarted > 0);
      if (happening.at > network_.now() || happening.at >= settings_.until) break;
      unstarted -= is_start(happening) ? 1 : 0;
      carry_out(happening);
    }
    run_until(kNever, false);
    return {transport_->take_outcomes(), network_.counts(), network_.unroutable(), network_.now()};
  }

 private:
  void carry_out(const Happening& happening) {
    if (happening.what == Happening::What::cut) {
      network_.cut(happening.subject);
    } else if (happening.what == Happening::What::reroute) {
      broken_.resize(graph_.links());
      broken_[happening.subject] = true;
      routed_ = false;
    } else {
      route();
      transport_->start(happening.subject);
    }
  }

  // Links that fail together are routed around in one go.
  void route() {
    if (!std::exchange(routed_, true)) forwarding_.avoid(broken_);
  }

  void run_until(Picoseconds time, bool more_to_start) {
    constexpr std::size_t kEventsBetweenReports = 1 << 20;
    for (bool arrived = false; !arrived && (more_to_start || transport_->running() > 0);) {
      route();
      arrived = network_.run(std::min(time, settings_.until), kEventsBetweenReports);
      for (const Id flow : transport_->take_released()) transport_->start(flow);
      if (progress_) progress_(network_.now(), transport_->ended());
    }
  }

  const Settings& settings_;
  const Progress& progress_;
  std::vector<Happening> agenda_;
  Graph graph_;
  Forwarding forwarding_;
  Network network_;
  std::unique_ptr<Transport> transport_;
  std::vector<bool> broken_;
  bool routed_ = false;
};

}  // namespace

Outcome simulate(const Topology& topology, const Tables* tables, const Workload& workload,
                 const Settings& settings, const Progress& progress) {
  require_connected(topology);
  check_settings(workload, settings);
  if (settings.balance == Balance::layers && tables == nullptr)
    reject("balancing over layers needs their tables");
  return Simulation(topology, tables, workload, settings, progress).run();
}

}  // namespace interlock::fabric
