#pragma once

#include "engine/core.hpp"

namespace interlock::engine {

// Devices leaving a task, with the writes to them that become committed state.
struct Settlement {
  std::string how;  // The op of the settling step. Empty for a whole task that commits, which needs none.
  std::string by;
  Names devices;                // In byte order.
  network::Draft& writes;       // Emptied on success.
  std::optional<State> ending;  // The state in which the task ends now, if it does.
};

// Makes the settlement durable, and only then visible. Devices that were taken over from a held task leave
// that task too, unless they were rolled back. Throws, with nothing changed, a `refused` error if it would
// break a rule and an `unavailable` error if the store refuses.
Async<> settle(Core& core, Task& task, Settlement& settlement);

// Throws a `refused` error if the devices include just one of the two names of a device that the task
// renamed.
void require_whole_renames(const Task& task, const Names& devices);

// The name, and those that the task's renames tie to it, in byte order.
Names all_names_of(const Task& task, const std::string& device);

// The writes of `all` to the given devices and their links. Throws a `refused` error if a new link would be
// left without its other end.
network::Draft writes_to(const Core& core, const network::Draft& all, const Names& devices);

// Notes in `writes` that the devices may differ from the store: "unknown" where the task's last write went
// wrong, with the operation if it may still be running, and else "out-of-sync".
void mark_out_of_sync(const Task& task, const Names& devices, network::Draft& writes);

// The devices that the task wrote to and still has.
Names unsettled_devices(const Task& task);

// The state that a held task ends in once its last devices leave it in the way `how`.
State last_state(const Task& task, std::string_view how);

// Gives up the task's locks and, if its end is stored, forgets it.
void retire(Core& core, Task& task, State state, bool stored);

}  // namespace interlock::engine
