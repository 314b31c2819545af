#pragma once

#include <cstdint>
#include <string_view>

namespace interlock::p4 {

// The sum of 16-bit words in ones' complement, continued from `sum`. Its complement is the Internet checksum.
std::uint16_t ones_complement_sum(std::string_view bytes, std::uint16_t sum = 0);

// By the name of a member of an architecture's enum of algorithms, in either case. Throws an `input` error
// for one that is not implemented.
std::uint64_t hash_by(std::string_view algorithm, std::string_view bytes);

}  // namespace interlock::p4
