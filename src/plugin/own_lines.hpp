#pragma once

#include <string_view>

#include "config/editor.hpp"

// Which lines of a configuration a function changed, for config::without_write().

namespace interlock::plugin {

// Checksums of the lines that differ, for the store. They tell no secret, and find the lines again even where
// a secret in the function's arguments is no longer known.
Json line_checksums(const config::Editor& editor, const config::Configuration& before,
                    const config::Configuration& after);

config::LineTest is_among(const Json& checksums);

// For a function that never reported back: the lines that its masked commands spell, perhaps in short, and
// all that lies in a section that they made or removed.
config::LineTest is_spelt_by(std::string_view commands, const config::Configuration& before,
                             const config::Configuration& running, const config::Dialect& dialect);

}  // namespace interlock::plugin
