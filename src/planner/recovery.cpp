#include "planner/recovery.hpp"

#include <algorithm>
#include <numeric>

namespace interlock::planner {
namespace {

// The problem with its broken constraints made goals. `origins` gets each requirement's number in the
// original.
Problem eased(const Problem& problem, bool with_goals, std::vector<std::uint32_t>& origins) {
  Problem easier = problem;
  easier.goals.clear();
  easier.constraints.clear();
  origins.clear();
  std::vector<std::uint32_t> kept;
  for (std::uint32_t index = problem.goals.size(); index < problem.requirement_count(); ++index) {
    Node constraint = problem.requirement(index);
    if (!problem.holds_initially(constraint)) {
      easier.goals.push_back(constraint);
      origins.push_back(index);
      constraint = no_worse(easier, constraint);
    }
    if (constraint == sfp::kTrue) continue;
    easier.constraints.push_back(constraint);
    kept.push_back(index);
  }
  for (std::uint32_t index = 0; with_goals && index < problem.goals.size(); ++index) {
    easier.goals.push_back(problem.goals[index]);
    origins.push_back(index);
  }
  origins.insert(origins.end(), kept.begin(), kept.end());
  return easier;
}

Answer solve_eased(const Problem& problem, bool with_goals, Deadline& deadline) {
  std::vector<std::uint32_t> origins;
  Answer answer = solve_problem(eased(problem, with_goals, origins), deadline);
  if (auto* refutation = std::get_if<Refutation>(&answer)) {
    for (std::uint32_t& requirement : refutation->requirements) requirement = origins[requirement];
  }
  return answer;
}

Schedule one_after_the_other(Schedule first, const Schedule& second) {
  const std::uint32_t offset = first.moves.size();
  std::vector<std::uint32_t> last(offset);
  std::iota(last.begin(), last.end(), 0);
  for (const std::uint32_t followed : first.after.items()) last[followed] = kNone;
  std::erase(last, kNone);
  for (std::size_t step = 0; step < second.moves.size(); ++step) {
    std::vector<std::uint32_t> after(second.after[step].begin(), second.after[step].end());
    for (std::uint32_t& earlier : after) earlier += offset;
    first.moves.push_back(second.moves[step]);
    first.after.push_back(after.empty() ? last : after);
  }
  return first;
}

}  // namespace

Node no_worse(Problem& problem, Node constraint) {
  Formula& formula = problem.formula;
  if (!sfp::is_gate(constraint)) return sfp::kTrue;
  std::vector<Node> inputs(formula.inputs(constraint).begin(), formula.inputs(constraint).end());
  sfp::Topology::Signals signals;
  for (const Node input : inputs) signals.push_back(problem.holds_initially(input));
  if (!formula.is_topological(constraint)) return formula.at_least(std::ranges::count(signals, 1), inputs);

  const std::shared_ptr<const sfp::Topology> topology = formula.topology(constraint);
  for (const auto& shortfall : topology->shortfalls(signals)) {
    inputs[sfp::Topology::kPerDevice * shortfall.device + sfp::Topology::kExcused] = sfp::kTrue;
  }
  return formula.topological(topology, inputs);
}

Answer solve_from_broken(const Problem& problem, Deadline& deadline) {
  Answer mending = solve_eased(problem, false, deadline);
  auto* first = std::get_if<Schedule>(&mending);
  if (first == nullptr) return mending;

  Problem mended = problem;
  for (const Move move : first->moves) {
    for (const Fact fact : problem.effects[move]) mended.initial[problem.formula.variable_of(fact)] = fact;
  }
  const Answer rest = solve_problem(mended, deadline);
  if (const auto* second = std::get_if<Schedule>(&rest))
    return one_after_the_other(std::move(*first), *second);
  return solve_eased(problem, true, deadline);
}

}  // namespace interlock::planner
