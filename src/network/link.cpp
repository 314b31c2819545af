#include "network/link.hpp"

#include <charconv>

#include "base/error.hpp"
#include "base/json_writer.hpp"

namespace interlock::network {

std::string Link::key() const {
  return JsonWriter()
      .open('[')
      .string(a_end)
      .string(a_port)
      .string(z_end)
      .string(z_port)
      .number(index)
      .close(']')
      .take();
}

Link Link::from_key(std::string_view key) {
  Link link;
  for (std::string* field : {&link.a_end, &link.a_port, &link.z_end, &link.z_port}) {
    key.remove_prefix(1);
    const std::size_t length = value_length(key);
    *field = unquote(key.substr(0, length));
    key.remove_prefix(length);
  }
  std::from_chars(key.begin() + 1, key.end(), link.index);
  return link;
}

std::string Link::label() const {
  const auto end = [](const std::string& device, const std::string& port) {
    return port.empty() ? device : device + ":" + port;
  };
  return fmt::format("{} -- {}{}", end(a_end, a_port), end(z_end, z_port),
                     index == 0 ? "" : fmt::format(" #{}", index + 1));
}

}  // namespace interlock::network
