#pragma once

#include <string>
#include <vector>

#include "device/function.hpp"

namespace interlock::device {

std::vector<Function> built_in_functions();

// Reads functions/NAME.yaml over `base`: the built-in function of that name, or one with only a name.
// Throws an `input` error that names `path`.
Function read_function(Function base, bool built_in, const std::string& text, const std::string& path);

}  // namespace interlock::device
