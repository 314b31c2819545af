#pragma once

#include "engine/core.hpp"

namespace interlock::engine {

// Loads the inventory and the open tasks, with the locks of each that may have touched a device, and starts
// to end those that were running: aborted, or held. `access` reaches devices whose atomic push was cut short.
void recover(Core& core, const std::shared_ptr<const device::Access>& access);

}  // namespace interlock::engine
