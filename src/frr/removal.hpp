#pragma once

#include <functional>
#include <string>
#include <vector>

#include "config/line.hpp"

namespace interlock::frr {

// The command that removes each line. FRR wants some without the line's values, and which ones differs by
// version, so `check` is asked what the router's `vtysh --dryrun` says of a file of candidates.
std::vector<config::Line> removal_commands(const std::vector<config::Line>& lines,
                                           const std::function<std::string(const std::string&)>& check);

}  // namespace interlock::frr
