#pragma once

#include "cli/command.hpp"

namespace interlock::cli {

// The command `rules`.
void add_rule_commands(Command& root);

}  // namespace interlock::cli
