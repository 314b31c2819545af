#pragma once

#include "cli/command.hpp"
#include "lab/lab.hpp"

namespace interlock::cli {

// The lab of the console's workspace.
lab::Lab lab_of(const Console& console);

void add_lab_traffic_command(Command& lab);

}  // namespace interlock::cli
