#include "server/active_server.hpp"

#include "cluster/home.hpp"
#include "server/log.hpp"
#include "store/sqlite_store.hpp"

namespace interlock::server {
namespace {

std::unique_ptr<cluster::Leadership> lead(const workspace::Workspace& workspace,
                                          std::unique_ptr<cluster::Lease> lease) {
  if (!lease) return nullptr;
  return std::make_unique<cluster::Leadership>(workspace, std::move(lease),
                                               [](std::string_view message) { log_warning(message); });
}

std::shared_ptr<const device::Access> own_access(const workspace::Workspace& workspace,
                                                 const cluster::Leadership* team) {
  return std::make_shared<device::Access>(
      device::Access{workspace.root(), team != nullptr ? team->version().settings : workspace.settings(),
                     own_environment()});
}

}  // namespace

ActiveServer::ActiveServer(const workspace::Workspace& workspace, http::Server& http, const Options& options,
                           std::unique_ptr<cluster::Lease> lease, std::function<void()> shut_down)
    : team_(lead(workspace, std::move(lease))),
      store_(team_ ? team_->open_store() : store::open_sqlite_store(cluster::sqlite_file(workspace))),
      drivers_(http,
               [this, &workspace] {
                 return team_ ? team_->open_simulated()
                              : store::open_simulated(cluster::simulated_file(workspace));
               }),
      team_drivers_(team_ ? std::make_unique<cluster::TeamDrivers>(http, drivers_, team_->dispatcher())
                          : nullptr),
      engine_(http, *store_, team_ ? static_cast<device::Drivers&>(*team_drivers_) : drivers_,
              own_access(workspace, team_.get()), std::bind_front(&HeldHook::notify, &hook_)),
      api_(http, engine_, *store_, options.rate_limit),
      services_{workspace,
                http,
                engine_,
                drivers_,
                api_,
                team_.get(),
                std::move(shut_down),
                options.lifetime == Lifetime::on_demand},
      retention_(services_) {}

void ActiveServer::start() {
  if (team_) {
    log_info("leading", team_->report());
    if (cluster::has_unpublished_files(services_.workspace, team_->version().digest))
      log_warning("this workspace's files are not the published ones, which count; see `interlock publish`");
  }
  start_fleet_watch(services_);
  start_plans(services_);
  start_services(services_);
}

}  // namespace interlock::server
