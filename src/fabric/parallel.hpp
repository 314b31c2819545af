#pragma once

#include <cstddef>
#include <functional>

namespace interlock::fabric {

// Calls `work` for each index below `count`, on all cores. The first exception stops the rest and is
// rethrown.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace interlock::fabric
