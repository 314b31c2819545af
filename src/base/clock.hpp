#pragma once

#include <condition_variable>
#include <mutex>
#include <stop_token>

#include "base/time.hpp"

// The machine's clock. Code on a Loop asks that instead.
namespace interlock {

inline Time wall_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

// Sleeps that long, unless a stop is requested: then it returns false at once.
inline bool sleep_unless(const std::stop_token& stop, Duration time) {
  std::mutex unshared;
  std::unique_lock lock(unshared);
  return !std::condition_variable_any().wait_for(lock, stop, time, [&] { return stop.stop_requested(); });
}

}  // namespace interlock
