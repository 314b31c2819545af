#include "cluster/database_loop.hpp"

#include <sys/eventfd.h>

#include "base/clock.hpp"
#include "base/error.hpp"

namespace interlock::cluster {

DatabaseLoop::DatabaseLoop() : bell_(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (!bell_) fail_system("cannot make an eventfd");
}

Time DatabaseLoop::now() const { return wall_time(); }

void DatabaseLoop::post(std::function<void()> work) {
  const std::scoped_lock lock(mutex_);
  posted_.push_back(std::move(work));
  ::eventfd_write(bell_.get(), 1);
}

Loop::Timer DatabaseLoop::after(Duration delay, std::function<void()> work) {
  auto timer = std::make_shared<Work>(std::move(work));
  timers_.emplace(now() + delay, timer);
  return timer;
}

void DatabaseLoop::turn(store::Postgres& sql, Duration longest) {
  if (!timers_.empty()) longest = std::clamp(timers_.begin()->first - now(), Duration(0), longest);
  sql.await_notification(bell_.get(), longest);
  std::vector<Work> due;
  {
    const std::scoped_lock lock(mutex_);
    eventfd_t rings = 0;
    ::eventfd_read(bell_.get(), &rings);
    due.swap(posted_);
  }
  for (const Work& work : due) work();
  while (!timers_.empty() && timers_.begin()->first <= now()) {
    if (const auto work = timers_.extract(timers_.begin()).mapped().lock()) (*work)();
  }
}

}  // namespace interlock::cluster
