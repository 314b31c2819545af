#pragma once

#include <vector>

#include "base/files.hpp"

namespace interlock::rollout {

// Writes the device functions f_fabric and f_fabric_ready into a workspace, unless it has its own, and
// returns the files that it wrote.
std::vector<Path> provide_fabric_functions(const Path& workspace);

}  // namespace interlock::rollout
