#pragma once

#include <functional>
#include <string_view>

#include "base/files.hpp"

// A process that has lost its lease or its database can trust nothing in its memory. It does not try to
// repair that: it replaces itself with a new run of the same command, which keeps its process id.

namespace interlock::cluster {

using Log = std::function<void(std::string_view)>;

// Whether this run replaced an earlier one.
bool was_restarted();

// The descriptor that the earlier run kept open for this one, or none.
Descriptor take_kept_descriptor();

// Until this is called, restart() exits instead. `kept` may be -1.
void allow_restarts(int kept, Log log);

// For a process that has been told to stop. A signal handler may call it.
void forbid_restarts();

// Any thread may call these, and a signal handler the second.
[[noreturn]] void restart(std::string_view cause);
[[noreturn]] void restart_at_once(int signal);

}  // namespace interlock::cluster
