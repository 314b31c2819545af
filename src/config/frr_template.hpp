#pragma once

#include "config/dialect.hpp"

namespace interlock::config {

// Reads a configuration as people write it for FRR, which goes by keywords and ignores indentation. Throws an
// `input` error for a line that vtysh would take for more than one command.
Configuration read_frr_template(std::string_view text, const Dialect& dialect);

// Throws that error for one command.
void check_frr_command(std::string_view text);

}  // namespace interlock::config
