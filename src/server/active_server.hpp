#pragma once

#include "cluster/leadership.hpp"
#include "cluster/team_drivers.hpp"
#include "server/api.hpp"
#include "server/driver_registry.hpp"
#include "server/held_hook.hpp"
#include "server/retention.hpp"
#include "server/server.hpp"
#include "server/services.hpp"

namespace interlock::server {

// The part of a server that owns the store: a lone workspace's from the start, or a team's once it leads.
class ActiveServer {
 public:
  // Recovers what the store holds. `lease` is null for a lone workspace.
  ActiveServer(const workspace::Workspace& workspace, http::Server& http, const Options& options,
               std::unique_ptr<cluster::Lease> lease, std::function<void()> shut_down);

  // Call once, before any request, when the log may be written.
  void start();

  Services& services() { return services_; }

  void serve(http::Request request) { engine_.spawn(api_.serve(services_, std::move(request))); }

  // Whether any task is waiting or running, or any hook.
  bool working() { return hook_.busy() || !engine_.idle(); }

 private:
  std::unique_ptr<cluster::Leadership> team_;
  std::unique_ptr<store::SqlStore> store_;
  DriverRegistry drivers_;
  std::unique_ptr<cluster::TeamDrivers> team_drivers_;
  HeldHook hook_;
  engine::Engine engine_;
  Api api_;
  Services services_;
  Retention retention_;
};

}  // namespace interlock::server
