#pragma once

#include "engine/core.hpp"

// An emergency task borrows devices from a held task as it locks them, and sees them as that task left them.
// Those that it writes to leave the held task when it commits. The rest go back, as all do if it aborts or is
// rolled back, so no device is ever left drained outside a held task.

namespace interlock::engine {

// Borrows the held task's devices that lie in the newly granted claims.
Async<> borrow(Core& core, Task& task, const std::vector<lock::Claim>& claims);

// Marks the devices as lent, and takes them out of the lender's locks.
void lend(Core& core, Task& lender, TaskId borrower, const Names& devices);

bool is_lent(const Task& lender, const std::string& device, TaskId borrower);

// Returns what is still borrowed of `devices`, or of all devices if that is null.
void give_back(Core& core, const Task& task, const Names* devices);

}  // namespace interlock::engine
