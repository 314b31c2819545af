#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Bytes that nobody can guess or forge, from OpenSSL.
namespace interlock {

std::string sha256(std::string_view bytes);
std::string random_bytes(std::size_t count);

// Two digits for each byte, in lower case.
std::string to_hex(std::string_view bytes);

inline std::string hex_digest(std::string_view bytes) { return to_hex(sha256(bytes)); }

}  // namespace interlock
