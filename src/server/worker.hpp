#pragma once

#include "cluster/home.hpp"
#include "region/region.hpp"

namespace interlock::server {

// Carries out the team's device operations in `region`, with the same drivers as a server has, until SIGINT
// or SIGTERM.
void run_worker(const workspace::Workspace& workspace, const cluster::Membership& membership,
                const region::Region& region);

}  // namespace interlock::server
