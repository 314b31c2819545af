#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "cli/console.hpp"

namespace interlock::cli {

// Splits the process, which must have no other thread yet. The child leaves the terminal and gets nothing
// back. It must call `on_begin` with each task that it begins; from the first on, its output goes to a file.
// The parent waits for that, reports the task and the file, and gets its exit status.
std::optional<int> detach(const Console& console, std::function<void(std::int64_t)>& on_begin);

}  // namespace interlock::cli
