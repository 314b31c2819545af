#include "cli/commands.hpp"

namespace interlock::cli {

void add_p4_commands([[maybe_unused]] Command& root) {}

}  // namespace interlock::cli
