#pragma once

#include <map>
#include <string>
#include <string_view>

#include "p4/cost/polynomial.hpp"

namespace interlock::p4 {

using Meanings = std::map<std::string, Polynomial, std::less<>>;

// The value of a price as a target writes it: numbers, names, + - * /, brackets, ceil, log2, min and max.
// It is linear in its symbols. Throws an `input` error that names the fault.
Polynomial evaluate_price(std::string_view text, const Meanings& meanings);

}  // namespace interlock::p4
