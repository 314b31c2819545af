#pragma once

#include "config/edit.hpp"
#include "config/pushed.hpp"

// Which lines a write concerned, so that undoing it leaves alone what people have changed since.
namespace interlock::config {

// The lines that are in only one of the two, as checksums of their masked text.
Json footprint(const Configuration& before, const Configuration& after, const Pushed::Mask& mask);

// Each test is for lines that are in only one of `before` and the configuration now. The first knows what the
// write did. The second, for a write that did not report back, knows only the lines that it was to add and
// remove.
LineTest in_footprint(const Json& footprint, Pushed::Mask mask);
LineTest in_reach_of(const std::vector<Line>& planned, const Configuration& now);

// `now`, with the lines that the write concerned as they were `before`.
Configuration without_write(const Configuration& now, const Configuration& before, const LineTest& concerned,
                            const Dialect& dialect);

}  // namespace interlock::config
