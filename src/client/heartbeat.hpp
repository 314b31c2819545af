#pragma once

#include <atomic>
#include <thread>

#include "client/address.hpp"

namespace interlock::client {

// Renews a remote task's lease, on a thread and a connection of its own, as long as it lives.
class Heartbeat {
 public:
  Heartbeat(Address address, Duration lease);

  // In place of the last.
  void beat_for(std::int64_t task) { task_ = task; }

 private:
  std::atomic<std::int64_t> task_ = 0;
  std::jthread thread_;
};

}  // namespace interlock::client
