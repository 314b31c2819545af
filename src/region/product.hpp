#pragma once

#include <optional>
#include <string>

#include "region/automaton.hpp"

namespace interlock::region {

inline constexpr std::size_t kMaxProductStates = 1'000'000;

// Which parts of the Venn diagram of two languages hold a name.
struct Venn {
  bool only_a = false;
  bool both = false;
  bool only_b = false;
};

// Both run two automata side by side. They throw an `input` error past kMaxProductStates pairs of states more
// than the two have states.
Venn compare(const Automaton& a, const Automaton& b);
std::optional<std::string> shortest_common(const Automaton& a, const Automaton& b);

}  // namespace interlock::region
