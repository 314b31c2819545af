#pragma once

#include <list>
#include <set>

#include "engine/engine.hpp"
#include "http/message.hpp"
#include "server/accounts.hpp"

namespace interlock::server {

// Server-sent events about tasks and commits. Changes that come close together go out as one event, with the
// latest state, so a subscriber costs little however busy the engine is.
class Events {
 public:
  Events(Loop& loop, engine::Engine& engine, const Accounts& accounts);

  // Answers the connection's request with the stream. That ends once `token`, if there is one, is not valid.
  void subscribe(std::shared_ptr<http::Connection> connection, Accounts::Who who, std::string token);

 private:
  struct Subscriber {
    std::shared_ptr<http::Connection> connection;
    Accounts::Who who;
    std::string token;
  };

  void send_soon();
  void send_changes();
  void beat();
  void drop_lapsed();

  Loop& loop_;
  engine::Engine& engine_;
  const Accounts& accounts_;
  std::list<Subscriber> subscribers_;
  std::set<engine::TaskId> changed_;
  std::array<std::size_t, 3> written_{};  // By subject.
  Loop::Timer pause_;
  Loop::Timer heartbeat_;
};

}  // namespace interlock::server
