#pragma once

#include "server/accounts.hpp"
#include "server/events.hpp"
#include "server/gate.hpp"
#include "server/metrics.hpp"
#include "server/replays.hpp"
#include "server/router.hpp"

namespace interlock::server {

// Takes each request through the gate to its route, and sends the answer.
class Api {
 public:
  Api(Loop& loop, engine::Engine& engine, store::SqlStore& store, double rate_limit);

  std::size_t body_limit(const http::Request& request) { return gate_.body_limit(request); }

  // Always answers, and throws nothing.
  Async<> serve(Services& services, http::Request received);

  const Router router;
  Accounts accounts;
  Events events;
  Metrics metrics;

 private:
  void log_refusal(const http::Request& received, const Request& request, const Error& error);

  Loop& loop_;
  Gate gate_;
  Replays replays_;
  Time refusal_logged_;
  std::size_t refusals_ = 0;  // Since then.
};

}  // namespace interlock::server
