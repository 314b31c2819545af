#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace interlock::http {

struct HostPort {
  std::string host;  // An IPv6 address has no brackets.
  std::uint16_t port = 0;
};

// Reads HOST:PORT or [V6]:PORT. With no host, as in ":8443" or "8443", it is loopback.
HostPort read_host_port(std::string_view text);

// Where a server is: https://HOST[:PORT], or http:// for one that speaks clear text.
struct Origin {
  HostPort place;
  bool tls = true;

  // Throws an `input` error for anything else, a path included.
  static Origin read(std::string_view url);

  std::string authority() const;
  std::string url() const;
};

// Text as one segment of a path, or one value of a query, and back. A bad escape is an `input` error.
std::string escaped(std::string_view text);
std::string unescaped(std::string_view text);

std::multimap<std::string, std::string> read_query(std::string_view text);

}  // namespace interlock::http
