#pragma once

#include "lab/lab.hpp"

namespace interlock::lab {

// Fills a lab's folder: its scripts and wiring, new ssh keys, and the files that each node starts with.
void lay_out(const Path& folder, const Path& workspace, const Plan& plan, const Options& options);

}  // namespace interlock::lab
