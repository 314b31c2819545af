#pragma once

#include <set>

#include "xpath/expression.hpp"

namespace interlock::xpath {

// A bound on what an expression can read, whatever the data.
struct Reach {
  static constexpr int kAnywhere = 1 << 20;

  int climb = 0;                // It stays within the ancestor this many levels above its context node.
  std::set<std::string> names;  // Of the nodes that it may step to.
  bool any_name = false;
};

Reach reach_of(const Expression& expression);

}  // namespace interlock::xpath
