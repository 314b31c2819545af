#pragma once

#include <optional>
#include <string>

#include "rules/inventory_world.hpp"
#include "sfp/grounder.hpp"

// Whether a ground clause is breached by the staged move, and how to say so.

namespace interlock::rules {

// A signal of a topology that may differ from the base that is given with it.
using Patch = std::vector<std::pair<std::size_t, sfp::Node>>;

// Each returns the witnesses of a breach. `worse_only`: what is broken counts only if the move may make it
// worse.
std::optional<std::string> find_breach(const sfp::Program& program, const InventoryWorld& world,
                                       const sfp::Clause& clause, bool worse_only);
std::optional<std::string> find_breach(const InventoryWorld& world, const sfp::Topology& topology,
                                       const sfp::Topology::Signals& base, const Patch& patch,
                                       bool worse_only);

}  // namespace interlock::rules
