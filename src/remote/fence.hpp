#pragma once

#include <ctime>

#include "base/time.hpp"

namespace interlock::remote {

// Keeps a thread from running past the end of the lease that its process holds in a team.
//
// Looking at a clock before each write would not do, since the process can be paused between the look and the
// write. So the kernel keeps a timer for each thread that has a Fence. If the lease runs out, the thread's
// next instruction is that of the handler, however long it was paused and wherever. A lone server has no
// lease, and its fences do nothing.
class Fence {
 public:
  // Time since boot. It cannot be set, and goes on while the machine sleeps.
  static Duration clock();

  // Sets or moves the end of the lease. `on_lapse` runs as a signal handler, and must not return.
  static void hold_until(Duration end, void (*on_lapse)(int));

  // The process has given up its lease, and reaches no more devices.
  static void lift();

  // Whether there is a lease, which means that other machines reach the same devices.
  static bool raised();

  // For the calling thread.
  Fence();
  Fence(const Fence&) = delete;
  Fence& operator=(const Fence&) = delete;
  ~Fence();

 private:
  timer_t timer_{};
  bool timed_ = false;
};

}  // namespace interlock::remote
