#include "server/router.hpp"

namespace interlock::server {

Router::Match Router::match(std::string_view method, std::string_view path) const {
  if (method == "HEAD") method = "GET";
  for (const Route& route : routes_) {
    if (route.method != method) continue;
    if (route.path == path || (route.path == "/" && !path.starts_with("/api/"))) return {&route, path};
    const std::string_view pattern = route.path;
    const std::size_t hole = pattern.find('{');
    if (hole == std::string_view::npos || !path.starts_with(pattern.substr(0, hole))) continue;
    const std::string_view rest = path.substr(hole);
    const std::string_view segment = rest.substr(0, rest.find('/'));
    if (rest.substr(segment.size()) == pattern.substr(hole + 2)) return {&route, segment};
  }
  return {};
}

}  // namespace interlock::server
