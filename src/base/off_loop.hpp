#pragma once

#include <functional>

#include "base/async.hpp"

namespace interlock {

// Runs `work` on a thread of its own, and passes on what it throws.
Async<> off_loop(Loop& loop, std::function<void()> work);

}  // namespace interlock
