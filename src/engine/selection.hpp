#pragma once

#include "engine/requests.hpp"
#include "network/draft.hpp"

namespace interlock::engine {

// The region that a selector spells. Throws an `input` error for a broken or ambiguous pattern.
region::Region region_of(const Selector& selector, const network::Inventory& inventory);

// The devices of `region` that pass the filter, in byte order.
Names select(const network::Draft& view, const region::Region& region, const network::Filter& filter);

// Throws an `input` error if the selection is empty, or if a name that was listed does not exist.
void require_devices(const network::Draft& view, const region::Region& region, const network::Filter& filter,
                     const Names& selected);

// All three, on the committed state.
Names select_committed(const Selector& selector, const network::Inventory& inventory);

}  // namespace interlock::engine
