#pragma once

#include "cli/command.hpp"

namespace interlock::cli {

// Each declares a group of commands, and is defined in the file of its name.
void add_workspace_commands(Command& root);
void add_token_commands(Command& root);
void add_store_commands(Command& root);
void add_team_commands(Command& root);
void add_run_commands(Command& root);
void add_task_commands(Command& root);
void add_sim_commands(Command& root);
void add_inventory_commands(Command& root);
void add_region_commands(Command& root);
void add_schedule_commands(Command& root);
void add_device_commands(Command& root);
void add_lab_commands(Command& root);
void add_package_commands(Command& root);
void add_service_commands(Command& root);
void add_plan_commands(Command& root);
void add_rule_commands(Command& root);
void add_p4_commands(Command& root);
void add_fabric_commands(Command& root);

}  // namespace interlock::cli
