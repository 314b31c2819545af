#pragma once

#include <string>
#include <string_view>

namespace interlock::frr {

// The script (see Session) for a command of FRR or of Linux that is certain to change nothing. Throws an
// `input` error for any other command.
std::string read_only_script(std::string_view command);

}  // namespace interlock::frr
