#include "server/daemon.hpp"

#include <sys/resource.h>

#include "cluster/restart.hpp"
#include "server/log.hpp"

namespace interlock::server {

void allow_many_connections() {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

void prepare_to_restart(int kept) {
  if (cluster::was_restarted()) log_warning("restarted, having lost the lease or the database");
  cluster::allow_restarts(kept,
                          [](std::string_view cause) { log_warning("restarting", {{"reason", cause}}); });
}

}  // namespace interlock::server
