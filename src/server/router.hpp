#pragma once

#include <string>
#include <vector>

#include "server/route.hpp"

namespace interlock::server {

inline constexpr std::string_view kApiPrefix = "/api/v1";

// The table of routes. Each must also be in share/openapi.yaml.
class Router {
 public:
  // `path` follows /api/v1, and `role` is the least that may call it.
  void get(std::string_view path, Role role, Route::Handler handler, Reach reach = Reach::network) {
    add({"GET", std::string(kApiPrefix).append(path), role, reach, handler});
  }
  void post(std::string_view path, Role role, Route::Handler handler, Reach reach = Reach::network,
            Replay replay = Replay::receipt) {
    add({"POST", std::string(kApiPrefix).append(path), role, reach, handler, replay});
  }

  // POST /tasks/ID/OPERATION, for an operator's running task. No such task outlives its server.
  void within_task(std::string_view operation, Route::Handler handler) {
    post(std::string("/tasks/{}/").append(operation), Role::operator_, handler, Reach::checked, Replay::none);
  }

  void add(Route route) { routes_.push_back(std::move(route)); }

  struct Match {
    const Route* route = nullptr;
    std::string_view segment;  // What stood for the {}, still escaped.
  };

  // The first that fits. A route whose path is just "/" takes all that lies outside /api/.
  Match match(std::string_view method, std::string_view path) const;

  const std::vector<Route>& routes() const { return routes_; }

 private:
  std::vector<Route> routes_;
};

}  // namespace interlock::server
