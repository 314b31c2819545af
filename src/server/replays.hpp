#pragma once

#include <deque>
#include <map>

#include "base/async.hpp"
#include "engine/engine.hpp"
#include "http/message.hpp"
#include "server/route.hpp"
#include "store/sql_store.hpp"

namespace interlock::server {

// Makes a request that is sent again with the same Idempotency-Key get the first one's answer, and do
// nothing. It remembers in memory, within a bound, and for later servers in the store, as each route says.
class Replays {
 public:
  Replays(Loop& loop, const engine::Engine& engine, store::SqlStore& store)
      : loop_(loop), engine_(engine), store_(store) {}
  ~Replays();

  // Gives a name to a request that is new, which must then go to prepare(), be served, and go to finish().
  // Any other has been answered, or will be once the first is. Throws a Refusal if the sender has used the
  // key for another request. `task` is the one that it is about, if any.
  std::optional<std::string> begin(const Principal& sender, const http::Request& request, Replay replay,
                                   std::optional<engine::TaskId> task);

  // Throws an `unavailable` error if the store refuses, and the request must then not be served.
  Async<> prepare(std::string name);
  Async<> finish(std::string name, const http::Response& response);

 private:
  struct Entry {
    std::string fingerprint;
    Replay replay;
    std::optional<engine::TaskId> task;
    std::optional<http::Response> response;
    std::vector<std::shared_ptr<http::Connection>> waiting;
  };
  using Entries = std::map<std::string, Entry>;

  void enclose_receipt(const Entries::value_type& entry, const http::Response& response, Time written);
  void enclose_answer(const Entries::value_type& entry, const http::Response& response);
  Pending<std::optional<std::string>> write_receipts();
  void forget_old();

  Loop& loop_;
  const engine::Engine& engine_;
  store::SqlStore& store_;
  Entries entries_;
  std::deque<std::pair<Time, Entries::iterator>> answered_;  // Oldest first.
  std::size_t bytes_ = 0;
  // Requests within open tasks whose answers had to make room. They have no receipt, so they stay until their
  // task ends.
  std::map<engine::TaskId, std::vector<Entries::iterator>> unanswerable_;
  Loop::Timer next_write_;  // Of the receipts that nothing waits for.
};

}  // namespace interlock::server
