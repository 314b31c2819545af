#pragma once

#include <optional>
#include <string_view>

#include "region/automaton.hpp"

namespace interlock::region {

// A pattern's automaton, or nothing if it would be out of all proportion to the pattern. Throws an `input`
// error if the pattern is malformed.
std::optional<Automaton> compile(std::string_view pattern);

// The automaton that reads the same names from their end, or nothing if it would be much larger.
std::optional<Automaton> reverse(const Automaton& forward);

}  // namespace interlock::region
