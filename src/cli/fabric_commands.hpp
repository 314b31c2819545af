#pragma once

#include "cli/command.hpp"

namespace interlock::cli {

// The parts of `fabric`, each defined in the file of its name.
void add_fabric_design(Command& fabric);
void add_fabric_analysis(Command& fabric);
void add_fabric_routing(Command& fabric);
void add_fabric_simulation(Command& fabric);
void add_fabric_deployment(Command& fabric);

}  // namespace interlock::cli
