#include "fabric/sim/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/csv.hpp"

namespace interlock::fabric {
namespace {

double gigabits(double bytes, Picoseconds time) { return time > 0 ? bytes * 8000 / time : 0; }

// Percentiles are by nearest rank. Each figure is null if there are no values.
Json spread_of(const std::vector<double>& sorted) {
  Json figures = {{"mean", sorted.empty()
                               ? Json()
                               : Json(std::accumulate(sorted.begin(), sorted.end(), 0.0) / sorted.size())}};
  for (const auto& [name, percent] :
       {std::pair("min", 0), {"p1", 1}, {"p50", 50}, {"p99", 99}, {"max", 100}}) {
    figures[name] = sorted.empty()
                        ? Json()
                        : Json(sorted[std::max<std::size_t>((sorted.size() * percent + 99) / 100, 1) - 1]);
  }
  return figures;
}

}  // namespace

Results::Results(const Topology& topology, const Workload& workload, const Settings& settings,
                 Outcome outcome, Picoseconds warm_up)
    : topology_(topology),
      workload_(workload),
      settings_(settings),
      outcome_(std::move(outcome)),
      warm_up_(warm_up) {}

Json Results::summary() const {
  std::uint64_t finished = 0, packets = 0, retransmitted = 0, timeouts = 0, trimmed = 0,
                dropped = outcome_.unroutable, bytes = 0;
  std::vector<double> rates;
  for (Id id = 0; id < outcome_.flows.size(); ++id) {
    const FlowOutcome& flow = outcome_.flows[id];
    finished += flow.finish != kNever ? 1 : 0;
    packets += flow.delivered;
    retransmitted += flow.retransmitted;
    timeouts += flow.timeouts;
    bytes += delivered_bytes(id);
    if (counts(flow)) rates.push_back(gigabits_of(id));
  }
  for (const PortCounts& port : outcome_.ports) {
    trimmed += port.trimmed;
    dropped += port.dropped;
  }
  std::ranges::sort(rates);
  return {{"flows", outcome_.flows.size()},
          {"finished", finished},
          {"fct_us", spread_of(completion_times_us())},
          {"flow_gbit_s", spread_of(rates)},
          {"total_gbit_s", gigabits(bytes, outcome_.end)},
          {"link_load", spread_of(link_loads())},
          {"end_us", in_microseconds(outcome_.end)},
          {"packets", packets},
          {"retransmitted", retransmitted},
          {"timeouts", timeouts},
          {"trimmed", trimmed},
          {"dropped", dropped}};
}

std::vector<double> Results::completion_times_us() const {
  std::vector<double> times;
  for (const FlowOutcome& flow : outcome_.flows) {
    if (counts(flow)) times.push_back(in_microseconds(flow.finish - flow.start));
  }
  std::ranges::sort(times);
  return times;
}

std::vector<double> Results::link_loads() const {
  std::vector<double> loads;
  for (const PortCounts& port : std::span(outcome_.ports).first(2 * topology_.links.size()))
    loads.push_back(load_of(port));
  std::ranges::sort(loads);
  return loads;
}

std::string Results::flow_rows(std::string_view run) const {
  std::string rows;
  const auto write = std::back_inserter(rows);
  for (Id id = 0; id < outcome_.flows.size(); ++id) {
    const Flow& given = workload_.flows[id];
    const FlowOutcome& flow = outcome_.flows[id];
    append_csv_cell(rows, run);
    fmt::format_to(write, ",{},{},{},{},", id, given.from, given.to, given.bytes);
    if (flow.start != kNever) fmt::format_to(write, "{:.3f}", in_microseconds(flow.start));
    rows += flow.finish == kNever
                ? ",,"
                : fmt::format(",{:.3f},{:.3f}", in_microseconds(flow.finish - flow.start), gigabits_of(id));
    fmt::format_to(write, ",{},{},{}\n", delivered_bytes(id), flow.retransmitted, flow.timeouts);
  }
  return rows;
}

std::string Results::link_rows(std::string_view run) const {
  std::string rows;
  auto port = outcome_.ports.begin();
  const auto add = [&](std::string_view from, std::string_view to, std::string_view name) {
    for (const std::string_view cell : {run, from, to, name}) {
      append_csv_cell(rows, cell);
      rows += ',';
    }
    fmt::format_to(std::back_inserter(rows), "{:.4f},{},{},{},{},{:.2f}\n", load_of(*port), port->packets,
                   port->headers, port->trimmed, port->dropped,
                   port->queue_sum / std::max<double>(port->packets, 1));
    ++port;
  };
  const auto name_of = [&](Id router) -> std::string_view { return topology_.routers[router].name; };
  const Graph graph(topology_);
  for (Id router = 0; router < graph.routers(); ++router) {
    for (const Arc& arc : graph.arcs(router)) {
      const Link& link = topology_.links[arc.link];
      add(name_of(router), name_of(arc.to), link.a == router ? link.a_port : link.z_port);
    }
  }
  const std::vector<Id> homes = topology_.routers_by_endpoint();
  for (Id endpoint = 0; endpoint < homes.size(); ++endpoint)
    add(name_of(homes[endpoint]), fmt::format("endpoint {}", endpoint), "");
  for (Id endpoint = 0; endpoint < homes.size(); ++endpoint)
    add(fmt::format("endpoint {}", endpoint), name_of(homes[endpoint]), "");
  return rows;
}

std::int64_t Results::delivered_bytes(Id flow) const {
  return std::min(outcome_.flows[flow].delivered * settings_.mtu, workload_.flows[flow].bytes);
}

double Results::gigabits_of(Id flow) const {
  return gigabits(workload_.flows[flow].bytes, outcome_.flows[flow].finish - outcome_.flows[flow].start);
}

double Results::load_of(const PortCounts& port) const {
  const double bytes = port.packets * settings_.mtu + (port.packets + port.headers) * kHeaderBytes;
  return std::min(gigabits(bytes, outcome_.end) * 1e9 / settings_.link_speed, 1.0);
}

}  // namespace interlock::fabric
