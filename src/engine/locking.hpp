#pragma once

#include "engine/core.hpp"

namespace interlock::engine {

// Waits until the task holds all the claims. If the wait times out or breaks a deadlock, ends the task and
// throws its failure. A dry run takes no locks.
Async<> acquire(Core& core, Task& task, std::vector<lock::Claim> claims);

// Waits for the answer to one request. Nothing if stop_waiting() ends the wait first.
Async<std::optional<lock::Verdict>> await_verdict(Core& core, Task& task,
                                                  const std::vector<lock::Claim>& claims, Time deadline);
void stop_waiting(Core& core, Task& task);

// Why a request was not granted. `subject` is what it was about.
Error denial(const Core& core, const Task& task, const lock::Verdict& verdict, const std::string& subject);

// Makes the task stop at the next safe point: ends its wait for a lock, and starts no more device calls.
void interrupt(Core& core, Task& task);

}  // namespace interlock::engine
