#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace interlock::p4 {

// Whether the bytes start as a pcap or a pcapng file does.
bool is_capture(std::string_view bytes);

// Calls `visit` with each Ethernet frame. One that was cut when it was captured is filled up with zeroes.
// Throws an `input` error for a damaged file and for other kinds of link.
void for_each_frame(std::string_view bytes, std::string_view file,
                    const std::function<void(std::string)>& visit);

}  // namespace interlock::p4
