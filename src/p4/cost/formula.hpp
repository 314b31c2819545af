#pragma once

#include <string>

#include "base/json.hpp"
#include "p4/cost/traffic.hpp"

namespace interlock::p4 {

// The mean as a formula: `symbolic` over the target's constants, `average` with their values put in, and the
// meaning of the `symbols`. Each arm's probability is a symbol if the result is then short, else a number.
Json short_formula(const Model& model, const Traffic& traffic);

// The mean with every constant and probability as a symbol, as assignments that Python can run.
std::string full_formula(const Model& model, const Traffic& traffic);

}  // namespace interlock::p4
