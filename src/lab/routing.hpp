#pragma once

#include <string>

#include "lab/plan.hpp"

namespace interlock::lab {

// A node's FRR configuration: eBGP on every link, with ECMP. A host announces only itself, so one with two
// links is no way round a drained router.
std::string routed_configuration(const Plan& plan, const Node& node);

}  // namespace interlock::lab
