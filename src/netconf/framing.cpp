#include "netconf/framing.hpp"

#include <fmt/format.h>

#include <charconv>

namespace interlock::netconf {

std::string framed(std::string_view message, Framing framing) {
  return framing == Framing::chunks ? fmt::format("\n#{}\n{}\n##\n", message.size(), message)
                                    : fmt::format("{}]]>]]>", message);
}

std::string receive_message(remote::Channel& channel, Framing framing, remote::Deadline deadline) {
  if (framing == Framing::end_mark) return channel.receive_until("]]>]]>", deadline);
  std::string message;
  while (true) {
    // Some devices end their hello with a line break.
    const std::string gap = channel.receive_until("\n#", deadline);
    const std::string header = channel.receive_until("\n", deadline);
    const bool aligned = message.empty() ? gap.find_first_not_of(" \r\n") == std::string::npos : gap.empty();
    if (aligned && header == "#") return message;
    std::size_t size = 0;
    const char* end = header.data() + header.size();
    if (!aligned || std::from_chars(header.data(), end, size).ptr != end || size == 0) {
      throw remote::NoAnswer("the device broke NETCONF's chunked framing");
    }
    if (size > kMaxProcessOutput - message.size()) {
      throw remote::NoAnswer(
          fmt::format("the device's reply passes the limit of {} bytes", kMaxProcessOutput));
    }
    message += channel.receive(size, deadline);
  }
}

}  // namespace interlock::netconf
