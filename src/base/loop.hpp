#pragma once

#include <functional>
#include <memory>

#include "base/time.hpp"

namespace interlock {

// The clock and the one thread that the engine runs on. Tests supply a loop whose time they move by hand.
class Loop {
 public:
  // Destroying the last copy of a timer cancels it.
  using Timer = std::shared_ptr<void>;

  virtual ~Loop() = default;

  virtual Time now() const = 0;

  // Runs `work` on the loop's thread, after all that was posted before. Any thread may call this.
  virtual void post(std::function<void()> work) = 0;

  [[nodiscard]] virtual Timer after(Duration delay, std::function<void()> work) = 0;
};

}  // namespace interlock
