#include "planner/search.hpp"

#include <algorithm>

namespace interlock::planner {

Search::Search(const Problem& problem, Deadline& deadline, Order order)
    : monitor_(problem, deadline),
      estimate_(monitor_),
      order_(order),
      states_(problem),
      arrivals_{{kNone, kNone}},
      blocked_(problem.requirement_count()) {
  for (Queue& queue : queues_) queue.emplace(0, 0);
  if (monitor_.unmet_goals() == 0) goal_state_ = 0;
}

std::uint32_t Search::next_state() {
  if (order_ == Order::breadth_first) return turn_ < states_.size() ? turn_++ : kNone;
  Queue& queue = queues_.at(turn_++ % 2);  // Each holds every state.
  while (!queue.empty()) {
    const std::uint32_t state = queue.top().second;
    queue.pop();
    if (!std::exchange(arrivals_[state].expanded, true)) return state;
  }
  return kNone;
}

void Search::enqueue(Move move, std::uint64_t estimate) {
  const std::uint64_t unmet = monitor_.unmet_goals();
  bool novel = false;
  for (const Fact fact : monitor_.problem().effects[move])
    novel = seen_.insert(unmet << 32 | fact).second || novel;
  queues_[0].emplace(estimate << 24 | unmet, states_.size() - 1);
  queues_[1].emplace((novel ? 0 : std::uint64_t{1} << 32) | unmet, states_.size() - 1);
}

void Search::expand(std::uint32_t state) {
  const Problem& problem = monitor_.problem();
  states_.unpack(state, facts_);
  monitor_.jump(facts_);
  monitor_.deadline().spend(facts_.size() + problem.move_count());

  std::uint64_t estimate = 0;
  estimate_.forget();
  for (const Node goal : order_ == Order::best_first ? std::span(problem.goals) : std::span<const Node>()) {
    if (estimate_.of(goal) == Estimate::kNever) return;
    estimate += estimate_.of(goal);
  }
  for (Move move = 0; move < problem.move_count() && goal_state_ == kNone; ++move) {
    if (!monitor_.enabled(move) || !monitor_.changes_something(move)) continue;
    const std::span<const std::uint32_t> fallen = monitor_.apply(problem.effects[move]);
    monitor_.deadline().spend(4 + states_.words_per_state());
    if (monitor_.broken_constraints() > 0) {
      blocked_[*std::ranges::find_if_not(fallen,
                                         [&](std::uint32_t index) { return problem.is_goal(index); })] = true;
    } else if (states_.add(state, problem.effects[move])) {
      arrivals_.push_back({state, move});
      if (monitor_.unmet_goals() == 0) goal_state_ = states_.size() - 1;
      if (order_ == Order::best_first) enqueue(move, estimate);
    }
    monitor_.rewind(0);
  }
}

Search::Outcome Search::run(std::uint64_t work) {
  constexpr std::size_t kMemory = std::size_t{1} << 30;
  const std::uint64_t end = monitor_.deadline().work() + work;
  while (goal_state_ == kNone) {
    if (monitor_.deadline().work() > end || states_.size() * (8 * states_.words_per_state() + 60) > kMemory) {
      return Outcome::paused;
    }
    const std::uint32_t state = next_state();
    if (state == kNone) return Outcome::exhausted;
    expand(state);
  }
  return Outcome::found;
}

Sequence Search::plan() const {
  Sequence plan;
  for (std::uint32_t state = goal_state_; state != 0; state = arrivals_[state].from)
    plan.push_back(arrivals_[state].move);
  std::ranges::reverse(plan);
  return plan;
}

Refutation Search::refutation() const {
  const Problem& problem = monitor_.problem();
  const bool constrained = std::ranges::count(blocked_, true) != 0;
  Refutation refutation = {constrained ? "every way to the goal breaks a constraint"
                                       : "no order of the actions reaches the goal"};
  for (Variable variable = 1; variable < problem.formula.variable_count(); ++variable)
    refutation.variables.push_back(variable);
  for (std::uint32_t index = 0; index < problem.requirement_count(); ++index) {
    if (problem.is_goal(index) || blocked_[index]) refutation.requirements.push_back(index);
  }
  return refutation;
}

}  // namespace interlock::planner
