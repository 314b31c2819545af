#pragma once

#include <string_view>

#include "sfp/model.hpp"

namespace interlock::sfp {

// Throws an `input` error, with a caret, for an unknown class, object or attribute, and for a value of the
// wrong type. The attributes of an inventory's devices and links may have any name and type.
void check_types(const Model& model);

// "a Boolean", "text".
std::string_view describe(Kind kind);

}  // namespace interlock::sfp
