#pragma once

#include <deque>
#include <map>

#include "base/loop.hpp"

namespace interlock::testing {

// A loop for one thread, whose clock moves only when it is told to.
class ManualLoop final : public Loop {
 public:
  Time now() const override { return now_; }

  void post(std::function<void()> work) override { ready_.push_back(std::move(work)); }

  Timer after(Duration delay, std::function<void()> work) override {
    auto timer = std::make_shared<std::function<void()>>(std::move(work));
    timers_.emplace(now_ + delay, timer);
    return timer;
  }

  // Runs one piece of work, moving the clock to the next timer if that is all there is and is due by `limit`.
  bool run_one(Time limit = Time::max()) {
    if (!ready_.empty()) {
      const std::function<void()> work = std::move(ready_.front());
      ready_.pop_front();
      work();
      return true;
    }
    if (timers_.empty() || timers_.begin()->first > limit) return false;
    const auto due = timers_.extract(timers_.begin());
    if (const auto timer = due.mapped().lock()) {
      now_ = std::max(now_, due.key());
      (*timer)();
    }
    return true;
  }

  void run_for(Duration duration) {
    const Time limit = now_ + duration;
    while (run_one(limit)) {
    }
    now_ = limit;
  }

 private:
  Time now_{std::chrono::hours(500'000)};
  std::deque<std::function<void()>> ready_;
  std::multimap<Time, std::weak_ptr<std::function<void()>>> timers_;
};

}  // namespace interlock::testing
