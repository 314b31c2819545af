#include "server/metrics.hpp"

#include <unistd.h>

#include <fstream>

namespace interlock::server {
namespace {

void declare_metric(std::string& out, std::string_view name, std::string_view type, std::string_view help) {
  out += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
}

void add_gauge(std::string& out, std::string_view name, std::string_view help, std::uint64_t value) {
  declare_metric(out, name, "gauge", help);
  out += fmt::format("{} {}\n", name, value);
}

std::string labels_of(const Route* route) {
  return route == nullptr ? R"(method="",route="")"
                          : fmt::format(R"(method="{}",route="{}")", route->method, route->path);
}

std::uint64_t resident_bytes() {
  std::uint64_t all = 0;
  std::uint64_t resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * ::getpagesize();
}

}  // namespace

Metrics::Metrics(const Loop& loop, engine::Engine& engine) : engine_(engine), started_(loop.now()) {
  engine.add_listener([this](engine::TaskId, std::string_view state) {
    if (const auto found = ended_.find(state); found != ended_.end()) ++found->second;
  });
}

void Metrics::count_request(const Route* route, int status, double seconds) {
  Requests& requests = requests_[route];
  ++requests.by_status[status];
  ++requests.by_bound.at(std::ranges::lower_bound(kBounds, seconds) - kBounds.begin());
  requests.seconds += seconds;
}

std::string Metrics::report(std::size_t connections) const {
  std::string out;
  declare_metric(out, "interlock_tasks", "gauge", "Tasks that are waiting, running or held.");
  for (const auto& [state, count] : engine_.count_open())
    out += fmt::format("interlock_tasks{{state=\"{}\"}} {}\n", state, count);
  declare_metric(out, "interlock_tasks_ended_total", "counter", "Tasks that have ended, by how.");
  for (const auto& [state, count] : ended_)
    out += fmt::format("interlock_tasks_ended_total{{state=\"{}\"}} {}\n", state, count);
  add_gauge(out, "interlock_devices", "Devices in the inventory.", engine_.inventory().names().size());
  add_gauge(out, "interlock_links", "Links in the inventory.", engine_.inventory().link_count());
  add_gauge(out, "interlock_connections", "Open connections.", connections);
  add_gauge(out, "process_resident_memory_bytes", "Resident memory.", resident_bytes());
  add_gauge(out, "process_start_time_seconds", "When it began to serve.",
            started_.time_since_epoch().count() / 1000);
  report_requests(out);
  return out;
}

void Metrics::report_requests(std::string& out) const {
  declare_metric(out, "interlock_requests_total", "counter", "Requests answered.");
  for (const auto& [route, requests] : requests_) {
    for (const auto& [status, count] : requests.by_status)
      out += fmt::format("interlock_requests_total{{{},code=\"{}\"}} {}\n", labels_of(route), status, count);
  }
  constexpr std::string_view kName = "interlock_request_duration_seconds";
  declare_metric(out, kName, "histogram", "Time to answer, waits for locks and devices included.");
  for (const auto& [route, requests] : requests_) {
    const std::string labels = labels_of(route);
    std::uint64_t count = 0;
    for (std::size_t i = 0; i <= kBounds.size(); ++i) {
      count += requests.by_bound.at(i);
      out += fmt::format("{}_bucket{{{},le=\"{}\"}} {}\n", kName, labels,
                         i < kBounds.size() ? fmt::to_string(kBounds.at(i)) : "+Inf", count);
    }
    out += fmt::format("{0}_sum{{{1}}} {2}\n{0}_count{{{1}}} {3}\n", kName, labels, requests.seconds, count);
  }
}

}  // namespace interlock::server
