#include "lock/passing.hpp"

#include <algorithm>

#include "lock/wait_graph.hpp"

namespace interlock::lock {
namespace {

constexpr double kAgeFactor = 10;
constexpr int kRunsRemembered = 1000;

}  // namespace

void PassingRule::Usual::add(Duration duration) {
  runs = std::min(runs + 1, kRunsRemembered);
  milliseconds += (static_cast<double>(duration.count()) - milliseconds) / runs;
}

void PassingRule::learn(const std::string& name, Duration duration) {
  by_name_[name].add(duration);
  overall_.add(duration);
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

  // Those that passed by this exception give no cause for another, so the passing comes to an end.
  const Serial last_free_pass = guard.request->closed_after.value_or(guard.request->serial);
  std::optional<Time> oldest;
  bool may_be_stuck = false;
  any_rival(guard, &Scope::holders, [&](Serial serial, const Roster::Entry& entry) {
    if (serial <= last_free_pass) oldest = std::min(oldest.value_or(Time::max()), entry.since);
    may_be_stuck |= entry.task->held || entry.task->request;
    return false;
  });
  if (may_be_stuck && is_stuck(guard)) return std::nullopt;

  const auto known = by_name_.find(waiter.applicant.name);
  const Usual& usual = known == by_name_.end() ? overall_ : known->second;
  if (!oldest || usual.runs == 0) return Ban{&guard};
  const Time until = *oldest + Duration(static_cast<Duration::rep>(kAgeFactor * usual.milliseconds) + 1);
  return until <= now ? std::nullopt : std::optional(Ban{&guard, until});
}

bool is_stuck(Task& waiter) { return std::ranges::any_of(all_blocking(std::array{&waiter}), &Task::held); }

}  // namespace interlock::lock
