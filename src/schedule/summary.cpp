#include "schedule/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "base/csv.hpp"

namespace interlock::schedule {
namespace {

double mean(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double percentile(const std::vector<double>& sorted, std::size_t percent) {
  return sorted[sorted.size() * percent / 100];
}

}  // namespace

std::string_view name_of(Granularity locks) {
  return locks == Granularity::region ? "region" : locks == Granularity::device ? "device" : "datacenter";
}

std::string_view name_of(lock::Policy policy) { return policy == lock::Policy::fifo ? "fifo" : "ldsf"; }

double hours(Duration duration) { return to_seconds(duration) / 3600; }

Samples::Samples(const Outcome& outcome) {
  for (const Outcome::Run& run : outcome.runs) {
    wait_h.push_back(hours(run.wait));
    completion_h.push_back(hours(run.end - run.arrival));
  }
  for (const Outcome::Step& step : outcome.steps) decision_us.push_back(step.decision_us);
  for (std::vector<double>* values : {&wait_h, &completion_h, &decision_us}) std::ranges::sort(*values);
}

Json summarize(const Outcome& outcome, const Setup& setup) {
  const Samples samples(outcome);
  int aborts = 0;
  for (const Outcome::Run& run : outcome.runs) aborts += run.aborts;
  const auto at_once = static_cast<double>(std::ranges::count(samples.wait_h, 0.0));
  return {{"locks", name_of(setup.locks)},
          {"policy", name_of(setup.policy)},
          {"snapshot_reads", setup.snapshot_reads},
          {"rate", setup.rate},
          {"tasks", outcome.runs.size()},
          {"mean_wait_h", mean(samples.wait_h)},
          {"p90_wait_h", percentile(samples.wait_h, 90)},
          {"p99_wait_h", percentile(samples.wait_h, 99)},
          {"max_wait_h", samples.wait_h.back()},
          {"zero_wait_share", at_once / static_cast<double>(outcome.runs.size())},
          {"mean_completion_h", mean(samples.completion_h)},
          {"peak_queue", std::ranges::max(outcome.steps, {}, &Outcome::Step::queue).queue},
          {"peak_locks", std::ranges::max(outcome.steps, {}, &Outcome::Step::locks).locks},
          {"deadlock_aborts", aborts},
          {"mean_decision_us", mean(samples.decision_us)},
          {"p99_decision_us", percentile(samples.decision_us, 99)}};
}

std::string write_events(const Trace& trace, const Outcome& outcome) {
  const auto ms = [](Time time) { return time.time_since_epoch().count(); };
  std::string out = "task,name,arrival_ms,start_ms,end_ms,wait_ms,aborts,stage_starts_ms\n";
  for (std::size_t i = 0; i < outcome.runs.size(); ++i) {
    const Outcome::Run& run = outcome.runs[i];
    append_csv_cell(out, trace.tasks[i].id);
    out += ',';
    append_csv_cell(out, trace.tasks[i].name);
    out += fmt::format(",{},{},{},{},{},", ms(run.arrival), ms(run.grants.front()), ms(run.end),
                       run.wait.count(), run.aborts);
    for (const Time grant : run.grants) out += fmt::format("{} ", ms(grant));
    out.back() = '\n';
  }
  return out;
}

}  // namespace interlock::schedule
