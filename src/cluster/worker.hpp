#pragma once

#include <atomic>

#include "base/loop.hpp"
#include "cluster/home.hpp"
#include "cluster/restart.hpp"
#include "device/driver.hpp"
#include "region/region.hpp"

namespace interlock::cluster {

using OpenSimulated = std::function<std::unique_ptr<store::Sql>()>;

struct WorkerSetup {
  workspace::Workspace workspace;
  Membership membership;
  region::Region region;
  std::function<std::unique_ptr<device::Drivers>(Loop&, OpenSimulated)> make_drivers;
  Log log;
};

// Claims the device operations that the leader queues for the region, carries them out and answers, under a
// lease. Once `stopping` is set it claims no more, and returns when those that it has are done. It waits for
// a database that is away, and for the team's key.
void work_for_team(const WorkerSetup& setup, const std::atomic<bool>& stopping);

}  // namespace interlock::cluster
