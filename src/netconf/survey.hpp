#pragma once

#include "netconf/recipe.hpp"
#include "netconf/visit.hpp"

// The calls that compare a device with the store, and change nothing on it. Each fills in its reply.

namespace interlock::netconf {

// Works out a push, or a function's edit. Throws a `refused` error for a push that would overwrite a change
// made by hand. Reply::saved gets the device's tree "before" and "after", and Reply::proposal the new notes.
void propose_edit(Visit& visit, const Recipe& recipe, device::Reply& reply);

void diff(Visit& visit, const Recipe& recipe, device::Reply& reply);

void sync_from(Visit& visit, device::Reply& reply);

}  // namespace interlock::netconf
