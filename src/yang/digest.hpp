#pragma once

#include <string>
#include <string_view>

namespace interlock::yang {

// The first 128 bits of HMAC-SHA-256, in hexadecimal.
std::string digest(std::string_view text, std::string_view key = "yang");

}  // namespace interlock::yang
