#include "lock/passing.hpp"

#include <algorithm>

#include "lock/wait_graph.hpp"

namespace interlock::lock {

std::optional<Ban> find_ban(const Task& waiter, const Durations& durations, Time now) {
  std::optional<Ban> ban;
  any_rival(waiter, &Scope::guards, [&](Serial, const Roster::Entry& entry) {
    ban = ban_by(*entry.task, waiter, durations, now);
    return ban.has_value();
  });
  return ban;
}

std::optional<Ban> ban_by(Task& guard, const Task& waiter, const Durations& durations, Time now) {
  constexpr int kFactor = 10;
  if (!(guard.urgent() == waiter.urgent() ? is_behind(waiter, guard) : guard.urgent())) return std::nullopt;
  const std::optional<Duration> usual = durations.usual(waiter.applicant.name);
  Time until = Time::max();
  bool may_be_stuck = false;
  const bool lapsed = any_rival(guard, &Scope::holders, [&](Serial, const Roster::Entry& holder) {
    // The later a holder passed the guard, the longer it must last to let another by. So the passing ends
    // even if tasks keep outlasting their usual duration.
    const Duration lateness = holder.since - guard.request->made;
    if (usual) until = std::min(until, holder.since + std::max(*usual * kFactor, lateness / kFactor));
    may_be_stuck |= holder.task->held || holder.task->request;
    return until <= now;
  });
  if (lapsed || (may_be_stuck && is_stuck(guard))) return std::nullopt;
  return Ban{&guard, until == Time::max() ? std::nullopt : std::optional(until)};
}

bool is_stuck(Task& waiter) { return std::ranges::any_of(all_blocking(std::array{&waiter}), &Task::held); }

}  // namespace interlock::lock
