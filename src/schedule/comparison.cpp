#include "schedule/comparison.hpp"

#include <fmt/format.h>

#include <array>
#include <map>
#include <nlohmann/json.hpp>

#include "base/chart.hpp"
#include "schedule/summary.hpp"

namespace interlock::schedule {
namespace {

using Charts = std::map<std::string, Chart>;

Charts empty_charts() {
  const Chart::Axis share = {"Share of tasks"};
  const Chart::Axis time = {"Hours since the first arrival"};
  return {{"completion", {"Completion time", {"Hours", true, 0.001}, share}},
          {"wait", {"Waiting time", {"Hours", true, 0.001}, share}},
          {"queue", {"Queue length", time, {"Waiting tasks"}}},
          {"locks", {"Lock count", time, {"Locks held or waited for", true, 1}}},
          {"decision", {"Decision time", {"Microseconds", true, 0.1}, {"Share of decisions"}}}};
}

std::vector<Chart::Point> distribution(const std::vector<double>& sorted) {
  std::vector<Chart::Point> points;
  points.reserve(sorted.size());
  for (const double value : sorted) {
    points.push_back({value, static_cast<double>(points.size() + 1) / static_cast<double>(sorted.size())});
  }
  return points;
}

std::vector<Chart::Point> over_time(const Outcome& outcome, std::size_t Outcome::Step::* value) {
  std::vector<Chart::Point> points;
  points.reserve(outcome.steps.size());
  for (const Outcome::Step& step : outcome.steps) {
    points.push_back({hours(step.time - outcome.steps.front().time), static_cast<double>(step.*value)});
  }
  return points;
}

void add_lines(Charts& charts, const Outcome& outcome, const Setup& setup) {
  constexpr std::array kColours = {"#0072b2", "#e69f00", "#cc79a7"};
  const auto add = [&](const std::string& chart, std::vector<Chart::Point> points) {
    charts.at(chart).lines.push_back({fmt::format("{}, {}", name_of(setup.locks), name_of(setup.policy)),
                                      kColours.at(static_cast<std::size_t>(setup.locks)),
                                      setup.policy == lock::Policy::fifo, std::move(points)});
  };
  const Samples samples(outcome);
  add("completion", distribution(samples.completion_h));
  add("wait", distribution(samples.wait_h));
  add("decision", distribution(samples.decision_us));
  add("queue", over_time(outcome, &Outcome::Step::queue));
  add("locks", over_time(outcome, &Outcome::Step::locks));
}

}  // namespace

Json compare_schedulers(const Trace& trace, const region::NameIndex& devices, const Setup& setup,
                        const PlotSink& sink) {
  Json summaries = Json::array();
  for (const int factor : {1, 2, 4, 6}) {
    Setup variant = setup;
    variant.rate *= factor;
    Charts charts = empty_charts();
    for (const Granularity locks : {Granularity::datacenter, Granularity::device, Granularity::region}) {
      for (const lock::Policy policy : {lock::Policy::fifo, lock::Policy::ldsf}) {
        variant.locks = locks;
        variant.policy = policy;
        const Outcome outcome = simulate(trace, devices, variant);
        add_lines(charts, outcome, variant);
        summaries.push_back(summarize(outcome, variant));
      }
    }
    for (auto& [name, chart] : charts) {
      if (variant.rate != 1) chart.title += fmt::format(" at {:g} times the arrival rate", variant.rate);
      if (variant.snapshot_reads) chart.title += ", with snapshot reads";
      sink(fmt::format("{}-x{}.svg", name, factor), to_svg(chart));
    }
  }
  return summaries;
}

}  // namespace interlock::schedule
