#include "cli/commands.hpp"

namespace interlock::cli {

void add_fabric_commands([[maybe_unused]] Command& root) {}

}  // namespace interlock::cli
