#pragma once

#include "http/message.hpp"
#include "server/accounts.hpp"
#include "server/route.hpp"

namespace interlock::server {

// Decides who a request is from, and whether it may reach its route.
class Gate {
 public:
  // A token may make `rate_limit` requests a second, and twice that many at once.
  Gate(Loop& loop, const Accounts& accounts, double rate_limit)
      : loop_(loop), accounts_(accounts), rate_limit_(rate_limit) {}

  std::size_t body_limit(const http::Request& request);

  // Sets `who` as soon as it is known, and throws a Refusal unless the request may go on. A null route, for a
  // path that has none, is open to viewers.
  void admit(const http::Request& request, const Route* route, Accounts::Who& who);

 private:
  struct Allowance {
    double requests;
    Time counted;
  };

  Accounts::Who sender(const http::Request& request);
  void spend(const Principal& who);

  Loop& loop_;
  const Accounts& accounts_;
  double rate_limit_;
  TextMap<Accounts::Who> local_;   // By account.
  TextMap<Allowance> allowances_;  // By token's name.
};

// What follows "Bearer". Empty if there is no such thing.
std::string_view bearer_token(std::string_view authorization);

}  // namespace interlock::server
