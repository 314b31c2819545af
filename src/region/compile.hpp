#pragma once

#include <optional>
#include <string_view>

#include "region/automaton.hpp"

namespace interlock::region {

// The automaton that reads a pattern's names in `direction`, or nothing if it would be out of all proportion
// to the pattern. Throws an `input` error if the pattern is malformed.
std::optional<Automaton> compile(std::string_view pattern, Direction direction);

}  // namespace interlock::region
