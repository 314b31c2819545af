#pragma once

#include "config/edit.hpp"
#include "config/pushed.hpp"

// Which lines a write concerned, so that undoing it leaves alone what people have changed since.
namespace interlock::config {

// The lines that are in only one of the two. Each comes after the headers of its sections.
std::vector<Line> differing_lines(const Configuration& one, const Configuration& other);

// Their checksums, for the store. They tell no secret that `mask` hides, and find the lines again even where
// the secret is no longer known.
Json footprint(const Configuration& before, const Configuration& after, const Pushed::Mask& mask);

// Whether a line is one of those in which `mask` hid something.
LineTest held_secret(const Json& footprint);

// Each test is for lines that are in only one of `before` and the configuration now. The first knows what the
// write did. The others are for a write that did not report back: one knows the lines that it was to add and
// remove, and one its masked commands, which spell lines, perhaps in short, and make or remove whole
// sections.
LineTest in_footprint(const Json& footprint);
LineTest in_reach_of(const std::vector<Line>& planned, const Configuration& now);
LineTest is_spelt_by(std::string_view commands, const Configuration& before, const Configuration& running,
                     const Dialect& dialect);

// `now`, with the lines that the write concerned as they were `before`.
Configuration without_write(const Configuration& now, const Configuration& before, const LineTest& concerned,
                            const Dialect& dialect);

}  // namespace interlock::config
