#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/process.hpp"

namespace interlock::formats {

// A topology's text with $NAME, ${NAME} and ${NAME:=default} filled in, as containerlab does before it
// parses. A variable that is unset and has no default stays as written. Throws an `input` error for a Go
// template. The values that came from the `environment` are added to `taken`.
std::string expand_topology(std::string_view text, std::string_view file, const Environment& environment,
                            std::set<std::string>& taken);

}  // namespace interlock::formats
