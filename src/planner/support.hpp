#pragma once

#include <cstdint>
#include <vector>

#include "planner/problem.hpp"

namespace interlock::planner {

using Cost = std::int64_t;
inline constexpr Cost kImpossible = Cost{1} << 61;

// What it would cost to make an atom true: nothing if it is true, and more than nothing if not.
class Prices {
 public:
  virtual ~Prices() = default;

  virtual bool is_true(Node atom) const = 0;

  // Of a false atom. `bound` is quick, and no more than `price`.
  virtual Cost bound(Node atom) = 0;
  virtual Cost price(Node atom) = 0;
};

// Appends the cheapest false atoms that would make `node` true. False if there are none such.
bool choose_support(const Formula& formula, Node node, Prices& prices, std::vector<Node>& atoms);

}  // namespace interlock::planner
