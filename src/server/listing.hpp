#pragma once

#include "base/json_writer.hpp"
#include "network/link.hpp"

namespace interlock::server {

// The members of a JSON object that say which link it is about, as read_link() takes them.
inline JsonWriter& write_link(JsonWriter& out, std::string_view key) {
  const network::Link link = network::Link::from_key(key);
  out.key("a_end").string(link.a_end).key("a_port").string(link.a_port);
  out.key("z_end").string(link.z_end).key("z_port").string(link.z_port);
  return link.index == 0 ? out : out.key("index").number(link.index);
}

}  // namespace interlock::server
