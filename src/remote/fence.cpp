#include "remote/fence.hpp"

#include <unistd.h>

#include <csignal>
#include <mutex>
#include <set>

#include "base/error.hpp"

namespace interlock::remote {
namespace {

struct Fences {
  void arm(timer_t timer) const { ::timer_settime(timer, TIMER_ABSTIME, &end, nullptr); }

  void move_to(Duration moment) {
    end.it_value = {moment.count() / 1000, moment.count() % 1000 * 1'000'000};
    for (timer_t timer : timers) arm(timer);
  }

  bool raised() const { return end.it_value.tv_sec != 0; }

  std::mutex mutex;
  itimerspec end{};  // Zero disarms a timer.
  std::set<timer_t> timers;
};

// Never destroyed, as drivers' threads may outlive main().
Fences& all_fences() {
  static Fences& fences = *new Fences;
  return fences;
}

}  // namespace

Duration Fence::clock() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return Duration(now.tv_sec * 1000 + now.tv_nsec / 1'000'000);
}

void Fence::hold_until(Duration end, void (*on_lapse)(int)) {
  const std::scoped_lock lock(all_fences().mutex);
  // A signal that is blocked in the handler would stay blocked in the program that the handler starts.
  struct sigaction action{};
  action.sa_handler = on_lapse;
  action.sa_flags = SA_NODEFER;
  ::sigaction(SIGRTMIN, &action, nullptr);
  all_fences().move_to(end);
}

void Fence::lift() {
  const std::scoped_lock lock(all_fences().mutex);
  all_fences().move_to(Duration(0));
}

bool Fence::raised() {
  const std::scoped_lock lock(all_fences().mutex);
  return all_fences().raised();
}

Fence::Fence() {
  Fences& fences = all_fences();
  const std::scoped_lock lock(fences.mutex);
  if (!fences.raised()) return;
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGRTMIN;
  event._sigev_un._tid = ::gettid();
  if (::timer_create(CLOCK_BOOTTIME, &event, &timer_) != 0) fail_system("cannot set the timer of the lease");
  timed_ = true;
  fences.timers.insert(timer_);
  fences.arm(timer_);
  // A timer that is set in the past fires a moment later.
  if (const timespec& end = fences.end.it_value;
      clock() >= Duration(end.tv_sec * 1000 + end.tv_nsec / 1'000'000))
    ::raise(SIGRTMIN);
}

Fence::~Fence() {
  if (!timed_) return;
  const std::scoped_lock lock(all_fences().mutex);
  all_fences().timers.erase(timer_);
  ::timer_delete(timer_);
}

}  // namespace interlock::remote
