#include "planner/projection.hpp"

#include <algorithm>
#include <numeric>

#include "planner/parts.hpp"
#include "planner/search.hpp"

namespace interlock::planner {
namespace {

// The first precondition, constraint or goal that fails when the plan is run. True if none does.
Node first_flaw(Monitor& monitor, const Sequence& plan) {
  const Problem& problem = monitor.problem();
  const auto fails = [&](Node node) { return !monitor.holds(node); };
  for (const Move move : plan) {
    const std::span<const Node> conditions = problem.preconditions[move];
    if (const auto unmet = std::ranges::find_if(conditions, fails); unmet != conditions.end()) return *unmet;
    for (const std::uint32_t fallen : monitor.apply(problem.effects[move])) {
      if (!problem.is_goal(fallen)) return problem.requirement(fallen);
    }
  }
  // A goal that the plan undid is closer to the cause than one that it never touched.
  const auto undone = std::ranges::find_if(
      problem.goals, [&](Node goal) { return fails(goal) && problem.holds_initially(goal); });
  const auto unmet = undone != problem.goals.end() ? undone : std::ranges::find_if(problem.goals, fails);
  return unmet == problem.goals.end() ? sfp::kTrue : *unmet;
}

}  // namespace

std::optional<Refutation> refute_locally(Monitor& monitor, std::uint32_t goal, std::uint64_t work) {
  const Problem& problem = monitor.problem();
  Deadline& deadline = monitor.deadline();
  const std::uint64_t end = deadline.work() + work;
  Extractor extractor(problem);
  Selection selection;
  monitor.find_obstacles(problem.goals[goal], selection.variables);
  if (selection.variables.size() == 1) {
    problem.formula.for_each_atom(problem.goals[goal], [&](Node atom) {
      selection.variables.push_back(problem.formula.variable_of(sfp::fact_of(atom)));
    });
  }
  while (deadline.work() < end) {
    std::ranges::sort(selection.variables);
    selection.variables.erase(std::unique(selection.variables.begin(), selection.variables.end()),
                              selection.variables.end());
    selection.moves.resize(problem.move_count());
    selection.requirements.resize(problem.requirement_count());
    std::iota(selection.moves.begin(), selection.moves.end(), 0);
    std::iota(selection.requirements.begin(), selection.requirements.end(), 0);
    const Problem part = extractor.extract(selection);
    deadline.spend(problem.size() / 2);

    Search search(part, deadline, Search::Order::best_first);
    const Search::Outcome outcome = search.run(end - std::min(end, deadline.work()));
    if (outcome == Search::Outcome::exhausted) return selection.lift(search.refutation());
    if (outcome == Search::Outcome::paused) break;

    Sequence plan = search.plan();
    for (Move& move : plan) move = selection.moves[move];
    const Node flaw = first_flaw(monitor, plan);
    monitor.find_obstacles(flaw, selection.variables);
    monitor.rewind(0);
    if (flaw == sfp::kTrue) break;
  }
  return std::nullopt;
}

}  // namespace interlock::planner
