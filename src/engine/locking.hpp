#pragma once

#include "engine/core.hpp"

namespace interlock::engine {

// Waits until the task holds all the claims. If the wait times out or breaks a deadlock, ends the task and
// throws its failure. A dry run takes no locks.
Async<> acquire(Core& core, Task& task, std::vector<lock::Claim> claims);

// Makes the task stop at the next safe point: ends its wait for a lock, and starts no more device calls.
void interrupt(Core& core, Task& task);

}  // namespace interlock::engine
