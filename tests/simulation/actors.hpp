#pragma once

#include "tests/simulation/world.hpp"

namespace interlock::service {
class Host;
}

// Those who act on the engine, each at random. They may throw an Error, which ends only themselves.

namespace interlock::simulation {

// A script with random options and orders, run again if the engine says so. It may take over a held task.
Async<> run_script(World& world, std::optional<TaskId> takes_over);

// Plans an upgrade of some spines under the rules, and runs the waves.
Async<> run_plan(World& world);

// A person who is paged for a held task, and tries a few remedies.
Async<> attend(World& world, TaskId task);

// A person who cancels a task, or reads from devices.
Async<> meddle(World& world);

// A person who ends every held task, once the faults have stopped.
Async<> clear_up(World& world);

// Stores the packages of the two services.
void install_services(World& world);

// Creates, changes or deletes an instance.
Async<> change_service(World& world, service::Host& host);

// Each spine's stored configuration must be just what the stored instances ask for.
void check_services(World& world);

}  // namespace interlock::simulation
