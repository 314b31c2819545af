#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "server/request.hpp"
#include "server/router.hpp"
#include "workspace/workspace.hpp"

namespace interlock::server {

class DriverRegistry;

// What routes work with.
struct Services {
  // The workspace's settings and files as they are now, with the `environment` in `fields`, or else the server's.
  engine::Caller caller(const Request& request, const Json& fields);

  const workspace::Workspace& workspace;
  Loop& loop;
  engine::Engine& engine;
  DriverRegistry& drivers;
  std::function<void()> shut_down;
  std::shared_ptr<const device::Library> last_library;
};

// Each declares a group of routes, and is defined in the file of its name.
void add_config_routes(Router& router);
void add_import_routes(Router& router);
void add_inventory_routes(Router& router);
void add_sim_routes(Router& router);
void add_task_routes(Router& router);
void add_work_routes(Router& router);

}  // namespace interlock::server
