#pragma once

#include <atomic>
#include <thread>

#include "base/loop.hpp"

namespace interlock::server {

struct Services;

// Prunes the history that is older than the setting `history_days`: soon after the start and then each hour,
// on a thread of its own.
class Retention {
 public:
  explicit Retention(Services& services);

 private:
  void begin_round();
  void prune(const std::stop_token& stop, Time moment) const;

  Services& services_;
  Loop::Timer timer_;
  std::atomic<bool> pruning_ = false;
  std::jthread thread_;
};

}  // namespace interlock::server
