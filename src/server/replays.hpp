#pragma once

#include <deque>
#include <map>

#include "base/loop.hpp"
#include "http/message.hpp"

namespace interlock::server {

// Makes a request that is sent again with the same Idempotency-Key get the first one's answer, and do
// nothing. It remembers for an hour, within a bound on memory, and not across a restart.
class Replays {
 public:
  using Sender = std::shared_ptr<const void>;  // Each has keys of its own.

  explicit Replays(const Loop& loop) : loop_(loop) {}

  // True if the request is new, and must be served and then passed to finish(). Otherwise it has been
  // answered, or will be once the first is. Throws a Refusal if the key was used for another request.
  bool begin(const Sender& sender, const http::Request& request);
  void finish(const Sender& sender, const std::string& key, const http::Response& response);

 private:
  struct Entry {
    std::size_t fingerprint = 0;
    std::optional<http::Response> response;
    std::vector<std::shared_ptr<http::Connection>> waiting;
  };
  using Entries = std::map<std::pair<Sender, std::string>, Entry>;

  void forget_old();

  const Loop& loop_;
  Entries entries_;
  std::deque<std::pair<Time, Entries::iterator>> answered_;  // Oldest first.
  std::size_t bytes_ = 0;
};

}  // namespace interlock::server
