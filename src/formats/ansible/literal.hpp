#pragma once

#include <string>
#include <string_view>

namespace interlock::formats::ansible {

// The JSON for a value in an INI inventory, where Ansible reads a Python literal if it can and else takes the
// text. So True is a Boolean but true is a string. A number that would be respelt, such as 17.10, stays text.
std::string ini_value(std::string_view text);

}  // namespace interlock::formats::ansible
