#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace interlock::rollout {

// Writes the device functions f_fabric and f_fabric_ready into a workspace, unless it has its own, and
// returns the files that it wrote.
std::vector<Path> provide_fabric_functions(const Path& workspace);

// Those of the two that `files` does not define. Both are by their paths in a workspace.
std::map<std::string, std::string> missing_fabric_functions(const std::map<std::string, std::string>& files);

}  // namespace interlock::rollout
