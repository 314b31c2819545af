#pragma once

#include "lab/lab.hpp"
#include "remote/channel.hpp"

namespace interlock::lab {

// Waits until each link that is up has its BGP session, and no node's routes have changed for a while. Throws
// an `unavailable` error at the deadline.
void await_convergence(const Lab& lab, const Plan& plan, remote::Deadline deadline);

}  // namespace interlock::lab
