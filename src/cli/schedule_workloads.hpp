#pragma once

#include "base/files.hpp"
#include "cli/command.hpp"

namespace interlock::cli {

// The commands under `schedule` that make a trace.
void add_workload_commands(Command& schedule);

// Writes a file into a folder, which is made if need be. Returns its path.
Path write_into(const Path& folder, const std::string& file, std::string_view content);

}  // namespace interlock::cli
