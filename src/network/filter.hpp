#pragma once

#include <string>
#include <vector>

#include "network/attributes.hpp"

namespace interlock::network {

// A selection by attribute and group. A device passes if it meets every condition.
struct Filter {
  // An attribute must have the given value, where a string also matches the value that it spells ("65001",
  // "true"), null matches an unset attribute, and a list attribute matches if any item does. A name with dots
  // that is no attribute itself reaches into mappings.
  Attributes where;
  std::vector<std::string> groups;

  bool empty() const { return where.empty() && groups.empty(); }
  bool passes(const Attributes& attributes) const;

  // For messages: " where role=spine in group core", or nothing.
  std::string label() const;
};

}  // namespace interlock::network
