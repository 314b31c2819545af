#pragma once

#include "engine/transaction.hpp"
#include "network/link.hpp"

// The writes to the inventory that tasks make. Each takes its own locks, and is one step.

namespace interlock::engine {

// One value for all, or else one for each of some devices or links, by key. Values are JSON text; null
// unsets.
struct Values {
  std::optional<std::string> all;
  std::vector<std::pair<std::string, std::string>> each;
};

// The keys of the area's devices or links, locked in the given mode.
Async<Names> keys_of(Transaction& transaction, AreaId area, network::Subject subject, Mode mode);

Async<> set_attribute(Transaction& transaction, AreaId area, network::Subject subject, std::string attribute,
                      Values values);

// The names must lie in the area's region.
Async<> add_devices(Transaction& transaction, AreaId area,
                    std::vector<std::pair<std::string, network::Attributes>> devices);

// Removes the named devices of the area, or else all, with their links. That locks the links' far ends too.
Async<> remove_devices(Transaction& transaction, AreaId area, std::optional<Names> names);

Async<> rename_device(Transaction& transaction, AreaId area, std::string name, std::string new_name);

// Both ends must be in the area.
Async<> add_link(Transaction& transaction, AreaId area, network::Link link, network::Attributes attributes);
Async<> remove_link(Transaction& transaction, AreaId area, network::Link link);

}  // namespace interlock::engine
