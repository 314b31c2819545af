#include "planner/reach.hpp"

#include <algorithm>
#include <numeric>

namespace interlock::planner {
namespace {

class Reach {
 public:
  Reach(const Problem& problem, Deadline& deadline)
      : problem_(problem),
        formula_(problem.formula),
        deadline_(deadline),
        reached_(formula_.fact_count()),
        values_(formula_.variable_count(), 1) {
    for (const Fact fact : problem.initial) reached_[fact] = true;
    readers_ = Lists<std::uint32_t>::grouped(values_.size(), [&](const auto& add) {
      for (std::uint32_t index = problem.goals.size(); index < problem.requirement_count(); ++index) {
        formula_.for_each_atom(problem.requirement(index),
                               [&](Node atom) { add(formula_.variable_of(sfp::fact_of(atom)), index); });
      }
    });
  }

  std::optional<Refutation> run(std::uint64_t work) {
    const std::uint64_t end = deadline_.work() + work;
    std::vector<Move> waiting(problem_.move_count());
    std::iota(waiting.begin(), waiting.end(), 0);
    while (std::erase_if(waiting, [&](Move move) { return deadline_.work() < end && make(move); }) > 0)
      std::ranges::reverse(waiting);
    const auto unmet = std::ranges::find_if(problem_.goals, [&](Node goal) { return !may_hold(goal, {}); });
    if (deadline_.work() >= end || unmet == problem_.goals.end()) return std::nullopt;
    return explain(unmet - problem_.goals.begin(), waiting);
  }

 private:
  bool may_hold(Node node, std::span<const Fact> effects) const {
    return formula_.evaluate(node, [&](Node atom) {
      deadline_.spend();
      const Fact fact = sfp::fact_of(atom);
      const Variable variable = formula_.variable_of(fact);
      const auto written =
          std::ranges::find(effects, variable, [&](Fact effect) { return formula_.variable_of(effect); });
      if (written != effects.end()) return (*written == fact) != sfp::is_denial(atom);
      return sfp::is_denial(atom) ? values_[variable] > 1 || !reached_[fact]
                                  : static_cast<bool>(reached_[fact]);
    });
  }

  // The constraint that stops a move, or none.
  std::uint32_t obstacle(Move move) const {
    const std::span<const Fact> effects = problem_.effects[move];
    for (const Fact fact : effects) {
      for (const std::uint32_t index : readers_[formula_.variable_of(fact)]) {
        if (!may_hold(problem_.requirement(index), effects)) return index;
      }
    }
    return kNone;
  }

  Node unmet_precondition(Move move) const {
    const std::span<const Node> conditions = problem_.preconditions[move];
    const auto unmet =
        std::ranges::find_if(conditions, [&](Node condition) { return !may_hold(condition, {}); });
    return unmet == conditions.end() ? sfp::kTrue : *unmet;
  }

  bool make(Move move) {
    if (std::ranges::all_of(problem_.effects[move], [&](Fact fact) { return reached_[fact]; })) return true;
    if (unmet_precondition(move) != sfp::kTrue || obstacle(move) != kNone) return false;
    for (const Fact fact : problem_.effects[move]) {
      values_[formula_.variable_of(fact)] += reached_[fact] ? 0 : 1;
      reached_[fact] = true;
    }
    return true;
  }

  // Goes back from the goal, through whatever stops each move that would help.
  Refutation explain(std::uint32_t goal, std::span<const Move> waiting) const {
    const auto writers = Lists<Move>::grouped(values_.size(), [&](const auto& add) {
      for (const Move move : waiting) {
        for (const Fact fact : problem_.effects[move]) add(formula_.variable_of(fact), move);
      }
    });
    Refutation refutation = {"no order of the actions reaches the goal", {}, {goal}};
    std::vector<bool> blamed(values_.size());
    const auto blame = [&](Node node) {
      formula_.for_each_atom(node, [&](Node atom) {
        const Variable variable = formula_.variable_of(sfp::fact_of(atom));
        if (blamed[variable] || may_hold(atom, {})) return;
        blamed[refutation.variables.emplace_back(variable)] = true;
      });
    };
    blame(problem_.goals[goal]);
    for (std::size_t next = 0; next < refutation.variables.size(); ++next) {
      for (const Move move : writers[refutation.variables[next]]) {
        const Node condition = unmet_precondition(move);
        const std::uint32_t constraint = condition == sfp::kTrue ? obstacle(move) : kNone;
        blame(constraint == kNone ? condition
                                  : problem_.requirement(refutation.requirements.emplace_back(constraint)));
      }
    }
    if (refutation.requirements.size() > 1) refutation.reason = "every way to the goal breaks a constraint";
    return refutation;
  }

  const Problem& problem_;
  const Formula& formula_;
  Deadline& deadline_;
  std::vector<bool> reached_;
  std::vector<std::uint32_t> values_;  // By variable: how many have been reached.
  Lists<std::uint32_t> readers_;       // By variable: constraints.
};

}  // namespace

std::optional<Refutation> refute_by_reach(const Problem& problem, Deadline& deadline, std::uint64_t work) {
  return Reach(problem, deadline).run(work);
}

}  // namespace interlock::planner
