#include "planner/goal_order.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

// The items that the lists of all these moves have.
std::vector<std::uint32_t> common(const Lists<std::uint32_t>& lists, std::span<const Move> moves) {
  if (moves.empty()) return {};
  std::vector<std::uint32_t> items(lists[moves[0]].begin(), lists[moves[0]].end());
  for (const Move move : moves.subspan(1)) {
    std::erase_if(items, [&](std::uint32_t item) { return std::ranges::count(lists[move], item) == 0; });
  }
  return items;
}

bool is_plain(Node node) { return !sfp::is_gate(node) && !sfp::is_denial(node); }

// The moves that meet a goal, if it is one fact that does not hold yet.
std::span<const Move> ways(const Monitor& monitor, std::uint32_t goal) {
  const Node node = monitor.problem().goals[goal];
  return is_plain(node) && !monitor.holds(node) ? monitor.achievers(sfp::fact_of(node))
                                                : std::span<const Move>();
}

}  // namespace

Target evident_target(const Monitor& monitor, const std::vector<bool>& endings) {
  const Problem& problem = monitor.problem();
  Target target = {problem.initial};
  for (std::uint32_t goal = 0; goal < problem.goals.size(); ++goal) {
    for (const Fact fact : common(problem.effects, ways(monitor, goal))) {
      if (endings[fact]) target.state[problem.formula.variable_of(fact)] = fact;
    }
  }
  return target;
}

Lessons evident_lessons(const Monitor& monitor) {
  constexpr std::size_t kMostWriters = 16;
  const Problem& problem = monitor.problem();
  std::vector<std::vector<std::pair<Fact, std::uint32_t>>> writers(problem.formula.variable_count());
  for (std::uint32_t goal = 0; goal < problem.goals.size(); ++goal) {
    for (const Fact fact : common(problem.effects, ways(monitor, goal)))
      writers[problem.formula.variable_of(fact)].emplace_back(fact, goal);
  }
  Lessons lessons;
  for (std::uint32_t goal = 0; goal < problem.goals.size(); ++goal) {
    for (const Node need : common(problem.preconditions, ways(monitor, goal))) {
      if (!is_plain(need)) continue;
      const auto& others = writers[problem.formula.variable_of(sfp::fact_of(need))];
      if (others.size() > kMostWriters) continue;
      for (const auto& [fact, other] : others) {
        if (other != goal && fact != sfp::fact_of(need) && !lessons.contains({other, goal}))
          lessons.emplace(goal, other);
      }
    }
  }
  return lessons;
}

}  // namespace interlock::planner
