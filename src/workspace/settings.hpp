#pragma once

#include <string>

#include "base/json.hpp"

namespace interlock::workspace {

// The interlock.yaml of a new workspace.
std::string first_settings(bool simulated);

// A mapping with no null values. A misspelt setting is an error, since ignoring `simulated` could be
// dangerous.
Json read_settings(const std::string& text, const std::string& file);

}  // namespace interlock::workspace
