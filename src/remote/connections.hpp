#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "remote/channel.hpp"

namespace interlock::remote {

// Something open to a device that is worth keeping for the next call.
class Connection {
 public:
  virtual ~Connection() = default;

  // Asked before each reuse. False, or an Error, has it closed.
  virtual bool usable(Deadline deadline) = 0;
};

// A driver's idle connections. One that nobody takes for a minute is closed. Any thread may use it.
class Connections {
 public:
  // An idle connection that was kept under `identity`, or else what `open` returns. Idle ones are closed to
  // keep the number that are open within `cap`. The connection becomes idle again when the last pointer to it
  // goes, which must be before this object does.
  template <typename Open>
  auto take(const std::string& identity, std::size_t cap, Deadline deadline, Open open) {
    using Kind = typename std::invoke_result_t<Open>::element_type;
    return std::static_pointer_cast<Kind>(lend(identity, cap, deadline, std::move(open)));
  }

 private:
  using Opener = std::function<std::unique_ptr<Connection>()>;

  struct Idle {
    std::string identity;
    std::unique_ptr<Connection> connection;
    Deadline expiry;
  };

  std::shared_ptr<Connection> lend(const std::string& identity, std::size_t cap, Deadline deadline,
                                   const Opener& open);
  std::unique_ptr<Connection> reserve(const std::string& identity, std::size_t cap);
  void give_back(const std::string& identity, std::unique_ptr<Connection> connection);
  void expire(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<Idle> idle_;  // The oldest first.
  std::size_t lent_ = 0;
  std::jthread janitor_;
};

}  // namespace interlock::remote
