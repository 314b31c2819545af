#include "planner/schedule.hpp"

#include <algorithm>
#include <optional>

#include "planner/ordering.hpp"

namespace interlock::planner {
namespace {

std::uint32_t depth_of(const Schedule& schedule) {
  return schedule.moves.empty() ? 0 : std::ranges::max(schedule.waves());
}

// Runs in each round all the steps that `loose` and the constraints allow. That may reach a dead end, or be
// slow.
std::optional<Sequence> run_eagerly(Monitor& monitor, const Schedule& loose) {
  constexpr std::uint64_t kWork = 50'000'000;
  const std::uint64_t end = monitor.deadline().work() + kWork;
  const auto followers = Lists<std::uint32_t>::grouped(loose.moves.size(), [&](const auto& add) {
    for (std::uint32_t step = 0; step < loose.moves.size(); ++step) {
      for (const std::uint32_t earlier : loose.after[step]) add(earlier, step);
    }
  });
  std::vector<std::size_t> awaited;
  std::vector<std::uint32_t> ready;
  for (std::uint32_t step = 0; step < loose.moves.size(); ++step) {
    if (awaited.emplace_back(loose.after[step].size()) == 0) ready.push_back(step);
  }
  Sequence sequence;
  std::vector<std::uint32_t> freed;
  const auto take = [&](std::uint32_t step) {
    const std::size_t mark = monitor.mark();
    monitor.apply(monitor.problem().effects[loose.moves[step]]);
    if (monitor.broken_constraints() > 0) return monitor.rewind(mark), false;
    sequence.push_back(loose.moves[step]);
    std::ranges::copy_if(followers[step], std::back_inserter(freed),
                         [&](std::uint32_t later) { return --awaited[later] == 0; });
    return true;
  };
  while (monitor.deadline().work() < end && std::erase_if(ready, take) > 0) {
    ready.insert(ready.end(), freed.begin(), freed.end());
    freed.clear();
  }
  monitor.rewind(0);
  return ready.empty() ? std::optional(sequence) : std::nullopt;
}

}  // namespace

std::vector<std::uint32_t> Schedule::waves() const {
  std::vector<std::uint32_t> waves(moves.size(), 1);
  for (std::size_t step = 0; step < waves.size(); ++step) {
    for (const std::uint32_t earlier : after[step]) waves[step] = std::max(waves[step], waves[earlier] + 1);
  }
  return waves;
}

// Orderings keep much of the sequence that they are taken from, so a more eager one is tried as well.
Schedule schedule(Monitor& monitor, const Sequence& plan) {
  const std::span<const Node> constraints = monitor.problem().constraints;
  Schedule given = {plan, find_orderings(monitor, plan, constraints)};
  const Schedule loose = {plan, find_orderings(monitor, plan, {})};
  if (depth_of(given) == depth_of(loose)) return given;
  const std::optional<Sequence> eager = run_eagerly(monitor, loose);
  if (!eager) return given;
  Schedule other = {*eager, find_orderings(monitor, *eager, constraints)};
  return depth_of(other) < depth_of(given) ? other : given;
}

}  // namespace interlock::planner
