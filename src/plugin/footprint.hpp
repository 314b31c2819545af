#pragma once

#include <string_view>

#include "config/editor.hpp"

// Which lines of a configuration a function changed, so that its undo leaves all others alone.

namespace interlock::plugin {

// Checksums of the lines that differ, for the store. They tell no secret.
Json footprint(const config::Editor& editor, const config::Configuration& before,
               const config::Configuration& after);

config::LineTest is_in_footprint(const Json& footprint);

// For a function that never reported back: the lines that its commands spell, perhaps in short, and all that
// lies in a section that they made or removed.
config::LineTest is_spelt_by(std::string_view commands, const config::Configuration& before,
                             const config::Configuration& running, const config::Dialect& dialect);

// `running`, with the function's `own` lines as they were `before`.
config::Configuration taken_back(const config::Configuration& before, const config::Configuration& running,
                                 const config::LineTest& own, const config::Dialect& dialect);

}  // namespace interlock::plugin
