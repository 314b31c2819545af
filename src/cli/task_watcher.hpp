#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

#include "client/address.hpp"

namespace interlock::cli {

// While it lives, says on standard error whom a task waits for and how far its long steps have got.
// A task that is quick costs nothing: the first look comes after a fifth of a second.
class TaskWatcher {
 public:
  TaskWatcher(const client::Address& address, std::int64_t task);

  // Whether the task was seen to be no longer waiting or running, or its server to be gone.
  bool saw_end() const { return saw_end_; }

 private:
  void watch(const std::stop_token& stop, const client::Address& address, std::int64_t task);

  std::atomic<bool> saw_end_ = false;
  std::jthread thread_;
};

}  // namespace interlock::cli
