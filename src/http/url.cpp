#include "http/url.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::http {

HostPort read_host_port(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view host = colon == std::string_view::npos ? "" : text.substr(0, colon);
  const std::string_view digits = text.substr(colon + 1);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed) host = host.substr(1, host.size() - 2);
  HostPort place = {std::string(host.empty() ? "127.0.0.1" : host)};
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), place.port);
  const auto is_odd = [&](unsigned char c) {
    return std::isalnum(c) == 0 && std::string_view(bracketed ? ":.%" : "-._").find(c) == std::string::npos;
  };
  if (error != std::errc() || end != digits.end() || std::ranges::any_of(host, is_odd))
    reject("{} is not HOST:PORT, such as 127.0.0.1:8443 or [::1]:8443", text);
  return place;
}

Origin Origin::read(std::string_view url) {
  const std::string lower = lower_case(url);
  const bool tls = lower.starts_with("https://");
  if (!tls && !lower.starts_with("http://"))
    reject("a server's address begins with https://, or on loopback with http://, and {} does not", url);
  std::string authority = lower.substr(lower.find("//") + 2);
  if (authority.ends_with('/')) authority.pop_back();
  if (authority.empty() || authority.find_first_of("/?#@") != std::string::npos)
    reject("a server's address is https://HOST[:PORT], with no path, user or password");
  if (authority.ends_with(']') || authority.find(':') == std::string::npos) authority += tls ? ":443" : ":80";
  return {read_host_port(authority), tls};
}

std::string Origin::authority() const {
  return place.host.find(':') == std::string::npos ? fmt::format("{}:{}", place.host, place.port)
                                                   : fmt::format("[{}]:{}", place.host, place.port);
}

std::string Origin::url() const { return (tls ? "https://" : "http://") + authority(); }

std::string escaped(std::string_view text) {
  std::string result;
  for (const unsigned char c : text) {
    result += std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' ? std::string(1, c)
                                                                       : fmt::format("%{:02X}", c);
  }
  return result;
}

std::string unescaped(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = text[at];
    if (byte == '%') {
      const std::string_view digits = text.substr(at + 1, 2);
      if (std::from_chars(digits.begin(), digits.end(), byte, 16).ptr - digits.begin() != 2)
        reject("bad escape in the URL");
      at += 2;
    }
    result += static_cast<char>(byte);
  }
  return result;
}

std::multimap<std::string, std::string> read_query(std::string_view text) {
  std::multimap<std::string, std::string> query;
  for (const auto part : std::views::split(text, '&')) {
    std::string pair(part.begin(), part.end());
    std::ranges::replace(pair, '+', ' ');
    const std::size_t equals = std::min(pair.find('='), pair.size());
    query.emplace(unescaped(pair.substr(0, equals)),
                  unescaped(pair.substr(std::min(equals + 1, pair.size()))));
  }
  return query;
}

}  // namespace interlock::http
