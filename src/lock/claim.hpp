#pragma once

#include <cstdint>

#include "region/region.hpp"

namespace interlock::lock {

using TaskId = std::int64_t;

enum class Mode { shared, exclusive };

// Two tasks' claims conflict if one is exclusive and they share a device that exists, or a name that either
// lists explicitly. A task claims a new device's name by list before it adds it, so it waits for every
// pattern that covers the name, while two patterns never wait over names that nobody is adding.
struct Claim {
  region::Region region;
  Mode mode = Mode::shared;
};

}  // namespace interlock::lock
