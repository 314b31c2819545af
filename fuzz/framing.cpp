// NETCONF's two framings. Any bytes are read as a device's, and also framed and read back.
#include "netconf/framing.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cassert>

namespace {

using namespace interlock;
using netconf::Framing;

// A channel that has these bytes to give, and no others. One child serves, since starting it is slow.
remote::Channel& giving(std::string_view bytes) {
  static remote::Channel channel({.arguments = {"true"}}, "the device");
  constexpr std::string_view kStart = "the end of what was left over";
  const std::string content = std::string(kStart).append(bytes);
  Descriptor file(::memfd_create("device", 0));
  assert(::pwrite(file.get(), content.data(), content.size(), 0) == std::ssize(content));
  channel.process().output = std::move(file);
  channel.receive_until(kStart, remote::Deadline::max());
  return channel;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  const remote::Deadline never = remote::Deadline::max();
  if (size == 0 || bytes.find("left over") != std::string_view::npos) return -1;
  assert(receive_message(giving(framed(bytes, Framing::chunks)), Framing::chunks, never) == bytes);
  for (const Framing framing : {Framing::end_mark, Framing::chunks}) {
    remote::Channel& channel = giving(bytes);
    try {
      while (true) assert(receive_message(channel, framing, never).size() < size);
    } catch (const remote::NoAnswer&) {
      continue;  // Every stream ends so.
    }
  }
  return 0;
}
