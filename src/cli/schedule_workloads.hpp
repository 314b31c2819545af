#pragma once

#include "cli/command.hpp"

namespace interlock::cli {

// The commands under `schedule` that make a trace.
void add_workload_commands(Command& schedule);

}  // namespace interlock::cli
