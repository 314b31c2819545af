#include "cli/fabric_commands.hpp"

#include "cli/commands.hpp"

namespace interlock::cli {

void add_fabric_commands(Command& root) {
  Command fabric = root.subcommand("fabric", "Design, simulate and deploy multipath fabrics");
  add_fabric_design(fabric);
  add_fabric_analysis(fabric);
  add_fabric_routing(fabric);
  add_fabric_simulation(fabric);
  add_fabric_deployment(fabric);
}

}  // namespace interlock::cli
