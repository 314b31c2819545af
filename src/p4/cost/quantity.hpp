#pragma once

#include <optional>
#include <string_view>

namespace interlock::p4 {

// A number with an optional k, M, G or T and an optional unit, as in 10G, 2.5 Gbit/s, 4.3GHz or 10%.
// Nothing unless it is finite and not negative.
std::optional<double> parse_quantity(std::string_view text);

// The whole cycles that one frame may take. Each also spends 20 bytes of the wire on preamble and gap.
double budget_for(double bits_per_second, double frame_bytes, double clock_hz);

}  // namespace interlock::p4
