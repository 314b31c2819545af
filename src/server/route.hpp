#pragma once

#include <string>

#include "base/async.hpp"
#include "server/principal.hpp"

namespace interlock::server {

struct Request;
struct Services;

// What a route does about a token that is confined to a region.
enum class Reach {
  network,  // It concerns the whole network, and refuses such a token.
  checked,  // Its handler keeps to the region.
};

struct Route {
  // Returns the body of the answer, which is JSON with the status 200 unless it changes Request::response.
  using Handler = Async<std::string> (*)(Services&, Request&);

  std::string method;
  std::string path;  // Whole. One segment may be {}.
  Role role;
  Reach reach;
  Handler handler;
};

}  // namespace interlock::server
