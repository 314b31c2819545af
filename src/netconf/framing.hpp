#pragma once

#include <string>
#include <string_view>

#include "remote/channel.hpp"

namespace interlock::netconf {

// RFC 6242. A session starts with end marks, and goes on in chunks if both sides speak NETCONF 1.1.
enum class Framing { end_mark, chunks };

std::string framed(std::string_view message, Framing framing);

// Throws NoAnswer, also for broken framing and for a message longer than kMaxProcessOutput.
std::string receive_message(remote::Channel& channel, Framing framing, remote::Deadline deadline);

}  // namespace interlock::netconf
