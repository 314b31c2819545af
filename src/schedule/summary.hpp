#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "schedule/simulator.hpp"

namespace interlock::schedule {

std::string_view name_of(Granularity locks);
std::string_view name_of(lock::Policy policy);

double hours(Duration duration);

// What an outcome measured, each list in ascending order.
struct Samples {
  explicit Samples(const Outcome& outcome);

  std::vector<double> wait_h;
  std::vector<double> completion_h;
  std::vector<double> decision_us;
};

// The figures of `schedule simulate --json`.
Json summarize(const Outcome& outcome, const Setup& setup);

// CSV with a row for each task, in the trace's order.
std::string write_events(const Trace& trace, const Outcome& outcome);

}  // namespace interlock::schedule
