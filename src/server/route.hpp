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

// What a server that has started since does about a POST that is sent again with its Idempotency-Key.
enum class Replay {
  receipt,           // It gives the first answer. The store is written before it is served, and after.
  enclosed_receipt,  // The same with no waiting, for a handler whose first act is to write to the store.
  blank_receipt,     // The answer is secret, so it only says that the request was carried out.
  none,              // It serves it again, which does nothing twice: it only reads, or its subject has gone.
};

struct Route {
  // Returns the body of the answer, which is JSON with the status 200 unless it changes Request::response.
  using Handler = Async<std::string> (*)(Services&, Request&);

  std::string method;
  std::string path;  // Whole. One segment may be {}.
  Role role;
  Reach reach;
  Handler handler;
  Replay replay = Replay::receipt;
};

}  // namespace interlock::server
