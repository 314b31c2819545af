#pragma once

#include <string>
#include <string_view>

namespace interlock::config {

// `text` with the passwords and keys that configuration commands hold masked, whoever set them.
std::string mask_passwords(std::string_view text);

// Whether a command for a router's own command line is certain to change nothing: one `show`, `ping` or
// `traceroute`, with no pipe but to a filter.
bool is_read_only(std::string_view command);

}  // namespace interlock::config
