#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "server/request.hpp"
#include "server/router.hpp"
#include "workspace/workspace.hpp"

namespace interlock::server {

class DriverRegistry;
class ServiceHost;
struct LoadedRules;

// What routes work with.
struct Services {
  // The workspace's settings and files as they are now, with the `environment` in `fields`, or else the
  // server's.
  engine::Caller caller(const Request& request, const Json& fields);

  // The same for work that the server does of its own accord, on behalf of `user`.
  engine::Caller own_caller(std::string user, Environment environment = own_environment());

  const workspace::Workspace& workspace;
  Loop& loop;
  engine::Engine& engine;
  DriverRegistry& drivers;
  std::function<void()> shut_down;
  std::shared_ptr<const device::Library> last_library;
  std::shared_ptr<LoadedRules> rules;
  std::shared_ptr<ServiceHost> service_host;
};

// Gives the engine the workspace's rules/*.sfp as they are now. Throws an `input` error if they are faulty.
void refresh_rules(Services& services);

// Called once, when the engine has recovered and before any request.
void start_services(Services& services);

// Each declares a group of routes, and is defined in the file of its name.
void add_config_routes(Router& router);
void add_import_routes(Router& router);
void add_inventory_routes(Router& router);

void add_rule_routes(Router& router);
void add_service_routes(Router& router);
void add_sim_routes(Router& router);
void add_task_routes(Router& router);
void add_work_routes(Router& router);

}  // namespace interlock::server
