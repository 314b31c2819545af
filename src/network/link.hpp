#pragma once

#include <string>
#include <string_view>

namespace interlock::network {

// A link's identity. It keeps the direction that it was given in.
struct Link {
  std::string a_end;
  std::string a_port;
  std::string z_end;
  std::string z_port;
  int index = 0;  // Tells apart parallel links whose ports have no names.

  // The JSON array of the five fields, which names the link in changes, the store and the API.
  std::string key() const;
  static Link from_key(std::string_view key);  // Trusts that key() made it.

  Link reversed() const { return {z_end, z_port, a_end, a_port, index}; }

  // For people: "leaf1:eth1 -- spine1:eth3".
  std::string label() const;
};

}  // namespace interlock::network
