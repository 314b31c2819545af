#pragma once

#include <functional>
#include <string>

#include "base/json.hpp"
#include "schedule/simulator.hpp"

namespace interlock::schedule {

using PlotSink = std::function<void(const std::string& file, const std::string& svg)>;

// Runs the paper's six schedulers at 1, 2, 4 and 6 times the rate of `setup`, and draws the paper's plots for
// each rate. Returns the summaries.
Json compare_schedulers(const Trace& trace, const region::NameIndex& devices, const Setup& setup,
                        const PlotSink& sink);

}  // namespace interlock::schedule
