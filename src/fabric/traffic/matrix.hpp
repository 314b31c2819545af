#pragma once

#include <string_view>

#include "fabric/traffic/workload.hpp"

namespace interlock::fabric {

// Reads a connection matrix of htsim, with its triggers and failures. Errors start with file:line.
Workload read_matrix(std::string_view text, std::string_view file, const Topology& topology);

}  // namespace interlock::fabric
