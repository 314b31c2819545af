#pragma once

#include <optional>

#include "xpath/expression.hpp"

// The names of XPath's axes, node tests and functions, with those that YANG, NSO and Interlock add.

namespace interlock::xpath {

struct Signature {
  Function function;
  std::size_t fewest;
  std::size_t most;
};

const Signature* function_named(std::string_view word);
std::optional<Axis> axis_named(std::string_view name);
std::optional<Step::Test> test_named(std::string_view name);

}  // namespace interlock::xpath
