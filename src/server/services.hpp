#pragma once

#include <functional>

#include "engine/engine.hpp"
#include "http/server.hpp"
#include "server/refusal.hpp"
#include "server/request.hpp"
#include "server/router.hpp"
#include "workspace/workspace.hpp"

namespace interlock::cluster {
class Leadership;
}

namespace interlock::server {

class Api;
class Children;
class DriverRegistry;
class ServiceHost;
struct FleetWatch;
struct LoadedRules;
struct Proposals;

// What routes work with.
struct Services {
  // The request's principal, and the workspace's settings and files as they are now. The environment is the
  // server's, unless its owner gives one in `fields`.
  engine::Caller caller(const Request& request, const Json& fields);

  // The same for work that the server does of its own accord, on behalf of `user`.
  engine::Caller own_caller(std::string user, Environment environment = own_environment());

  // The settings, and the folder that has rules/. In a team both are the published version's, as are a
  // caller's files.
  Json settings() const;
  const Path& files_root() const;

  // Each throws a Refusal unless the request may see the task, or else work in it as the one who began it.
  void require_visible(const Request& request, engine::TaskId id) const;
  void require_own(const Request& request, engine::TaskId id) const;

  // Enters the task that the request's path names, if it is the principal's own.
  Async<engine::Transaction> enter(const Request& request) const;

  // A token for a child process, which stands for the request's principal as long as the result lives.
  std::shared_ptr<const std::string> delegate(const Request& request) const;

  // The address of a listener in clear text on loopback, which is opened if there is none yet.
  std::string listen_on_loopback();

  const workspace::Workspace& workspace;
  http::Server& loop;
  engine::Engine& engine;
  DriverRegistry& drivers;
  Api& api;
  cluster::Leadership* team;  // Null for a lone workspace.
  std::function<void()> shut_down;
  bool on_demand = false;
  std::string loopback_url;
  std::shared_ptr<const device::Library> last_library;
  std::int64_t last_library_version = 0;  // In a team.
  std::shared_ptr<LoadedRules> rules;
  std::shared_ptr<ServiceHost> service_host;
  std::shared_ptr<FleetWatch> fleet;
  std::shared_ptr<Children> children;
  std::shared_ptr<Proposals> proposals;
};

// Gives the engine the workspace's rules/*.sfp as they are now. Throws an `input` error if they are faulty.
void refresh_rules(Services& services);

// Call with each device's answer to a function. What checks for drift found is kept until the next, or a
// sync.
void note_drift(Services& services, std::string_view function, const std::string& device,
                device::Outcome outcome, const std::string& output);

// Each is called once, when the engine has recovered and before any request.
void start_fleet_watch(Services& services);
void start_plans(Services& services);
void start_services(Services& services);

// Each declares a group of routes, and is defined in the file of its name.
void add_config_routes(Router& router);
void add_fleet_routes(Router& router);
void add_import_routes(Router& router);
void add_inventory_routes(Router& router);
void add_p4_routes(Router& router);
void add_page_routes(Router& router);
void add_plan_routes(Router& router);
void add_rule_routes(Router& router);
void add_service_routes(Router& router);
void add_sim_routes(Router& router);
void add_status_routes(Router& router);
void add_task_routes(Router& router);
void add_team_routes(Router& router);
void add_token_routes(Router& router);
void add_work_routes(Router& router);

}  // namespace interlock::server
