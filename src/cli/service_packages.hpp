#pragma once

#include "base/files.hpp"
#include "base/json.hpp"

namespace interlock::cli {

// Adds {"folder", "files"} to `packages` for a folder in NSO's layout, or for each such folder in it.
void read_packages(const Path& folder, Json& packages);

}  // namespace interlock::cli
