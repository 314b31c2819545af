#pragma once

#include "p4/run/switch.hpp"

namespace interlock::p4 {

// Runs a test in p4c's STF format. `process` hands a packet to the switch. The result is
// {"passed", "packets": [{"line", "port", "passed", "outputs": [{"port", "data"}], "failures": [text]}]}.
// Throws an `input` error that names the line if the test itself is faulty.
Json run_stf(Switch& target, std::string_view text, std::string_view file,
             const std::function<std::vector<Packet>(const Packet&)>& process);

std::string to_hex(std::string_view bytes);

}  // namespace interlock::p4
