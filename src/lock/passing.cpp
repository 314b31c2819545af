#include "lock/passing.hpp"

#include <algorithm>
#include <cmath>

#include "lock/wait_graph.hpp"

namespace interlock::lock {
namespace {

constexpr int kAgeFactor = 10;
constexpr int kRunsRemembered = 1000;

}  // namespace

void PassingRule::learn(const std::string& name, Duration duration) {
  History& history = by_name_[name];
  history.runs = std::min(history.runs + 1, kRunsRemembered);
  const double logarithm = std::log(std::max<Duration::rep>(duration.count(), 1));
  history.mean_logarithm += (logarithm - history.mean_logarithm) / history.runs;
}

std::optional<Duration> PassingRule::usual_duration(const std::string& name) const {
  const auto known = by_name_.find(name);
  if (known == by_name_.end()) return std::nullopt;
  return Duration(std::llround(std::exp(known->second.mean_logarithm)));
}

std::optional<PassingRule::Ban> PassingRule::find_ban(const Task& waiter, Time now) const {
  std::optional<Ban> ban;
  any_rival(waiter, &Scope::guards, [&](Serial, const Roster::Entry& entry) {
    ban = ban_by(*entry.task, waiter, now);
    return ban.has_value();
  });
  return ban;
}

std::optional<PassingRule::Ban> PassingRule::ban_by(Task& guard, const Task& waiter, Time now) const {
  if (!(guard.urgent() == waiter.urgent() ? is_behind(waiter, guard) : guard.urgent())) return std::nullopt;

  const std::optional<Duration> usual = usual_duration(waiter.applicant.name);
  Time until = Time::max();
  bool may_be_stuck = false;
  const bool lapsed = any_rival(guard, &Scope::holders, [&](Serial, const Roster::Entry& holder) {
    // The later a holder passed the guard, the longer it must last to let another by. So the passing ends.
    const Duration lateness = holder.since - guard.request->made;
    if (usual) until = std::min(until, holder.since + std::max(*usual * kAgeFactor, lateness / kAgeFactor));
    may_be_stuck |= holder.task->held || holder.task->request;
    return until <= now;
  });
  if (lapsed || (may_be_stuck && is_stuck(guard))) return std::nullopt;
  return Ban{&guard, until == Time::max() ? std::nullopt : std::optional(until)};
}

bool is_stuck(Task& waiter) { return std::ranges::any_of(all_blocking(std::array{&waiter}), &Task::held); }

}  // namespace interlock::lock
