#pragma once

#include <string>
#include <vector>

#include "base/async.hpp"
#include "interlock/error.hpp"
#include "server/http.hpp"

namespace interlock::server {

struct Request;
struct Services;

// {"error": {"kind", "message"}}.
std::string error_body(const Error& error);

// Maps requests to handlers, and errors to statuses.
class Router {
 public:
  // Returns the JSON of a 200 answer.
  using Handler = Async<std::string> (*)(Services&, Request&);

  // `path` follows /api/v1, and may have one {} in the place of a segment.
  void get(std::string_view path, Handler handler) { add("GET", path, handler); }
  void post(std::string_view path, Handler handler) { add("POST", path, handler); }

  // Always answers, and throws nothing.
  Async<> serve(Services& services, HttpRequest received) const;

 private:
  struct Route {
    std::string method;
    std::string prefix;
    std::optional<std::string> suffix;  // What follows the {}.
    Handler handler;
  };

  void add(std::string method, std::string_view path, Handler handler);
  Handler match(const HttpRequest& received, Request& request) const;

  std::vector<Route> routes_;
};

}  // namespace interlock::server
