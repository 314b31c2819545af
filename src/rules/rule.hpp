#pragma once

#include <unordered_map>
#include <vector>

#include "sfp/world.hpp"

namespace interlock::rules {

// One statement of a global constraint, with what lets a change be judged without reading the whole
// inventory.
struct Rule {
  // A set about whose members nothing is asked that lies more than `hops` links away. Only those near a
  // change need looking at. For a count, the rest are kept tallied.
  struct LocalSet {
    const sfp::Set* set;
    int hops;
    bool counted;
    std::optional<std::unordered_map<sfp::Value, sfp::Tally>> tallies;  // By group, once needed.
  };

  sfp::Name name;
  const sfp::Statement* statement;
  std::vector<sfp::Name> attributes;  // All that it may read.
  std::vector<LocalSet> local_sets;
  bool reads_all_links = false;  // And not just those near a change.

  // A condition on the topology whose signals each depend on one device or link. They are kept for the
  // committed state, once needed.
  bool has_local_signals = false;
  std::shared_ptr<const sfp::Topology> topology;
  sfp::Topology::Signals signals;
};

// `wired` are the attributes that say whether a device or link is up.
// Throws an `input` error if the program has anything that rules cannot have.
std::vector<Rule> rules_of(const sfp::Program& program, std::span<const sfp::Name> wired);

}  // namespace interlock::rules
