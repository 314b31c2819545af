#include "server/worker.hpp"

#include <sys/stat.h>

#include <csignal>

#include "cluster/worker.hpp"
#include "server/daemon.hpp"
#include "server/driver_registry.hpp"
#include "server/log.hpp"

namespace interlock::server {
namespace {

std::atomic<bool> worker_is_stopping = false;

// A second signal ends the process.
void stop_worker(int signal) {
  worker_is_stopping = true;
  cluster::forbid_restarts();
  std::signal(signal, SIG_DFL);
}

}  // namespace

void run_worker(const workspace::Workspace& workspace, const cluster::Membership& membership,
                const region::Region& region) {
  ::umask(0077);
  allow_many_connections();
  prepare_to_restart(-1);
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, stop_worker);
  const auto make_drivers = [](Loop& loop, cluster::OpenSimulated open_simulated) {
    return std::make_unique<DriverRegistry>(loop, std::move(open_simulated));
  };
  cluster::work_for_team(
      {workspace, membership, region, make_drivers, [](std::string_view message) { log_info(message); }},
      worker_is_stopping);
  log_info("stopped");
}

}  // namespace interlock::server
