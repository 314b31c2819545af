#include "planner/target.hpp"

#include <algorithm>
#include <deque>

#include "planner/support.hpp"

namespace interlock::planner {
namespace {

// The one variable that a node reads, or none.
Variable sole_variable(const Formula& formula, Node node) {
  Variable sole = kNone;
  formula.for_each_atom(node, [&](Node atom) {
    const Variable variable = formula.variable_of(sfp::fact_of(atom));
    sole = sole == kNone || sole == variable ? variable : sfp::kFixed;
  });
  return sole == kNone ? sfp::kFixed : sole;
}

// A value grows dearer each time that it is chosen, which drives the search out of cycles.
class EndingPrices : public Prices {
 public:
  EndingPrices(Monitor& monitor, const std::vector<bool>& endings, std::mt19937* noise)
      : monitor_(monitor), endings_(endings), costs_(endings.size(), kChange) {
    if (noise == nullptr) return;
    for (Cost& cost : costs_) cost += static_cast<Cost>((*noise)() % kChange);
  }

  bool is_true(Node atom) const override { return monitor_.holds(atom); }
  Cost bound(Node atom) override { return best(atom, false).first; }
  Cost price(Node atom) override { return best(atom, true).first; }

  std::span<const std::uint32_t> make_true(Node atom) {
    const Fact fact = sfp::is_denial(atom) ? best(atom, true).second : sfp::fact_of(atom);
    costs_[monitor_.rival(fact)] += kChange / 2;
    return monitor_.apply({&fact, 1});
  }

 private:
  static constexpr Cost kChange = 16;

  std::pair<Cost, Fact> best(Node atom, bool looking_ahead) {
    const Fact named = sfp::fact_of(atom);
    std::pair<Cost, Fact> best = {kImpossible, named};
    const auto consider = [&](Fact fact) {
      Cost cost = costs_[fact];
      if (!endings_[fact] || cost >= best.first) return;
      if (looking_ahead) {
        const std::size_t mark = monitor_.mark();
        cost += 2 * kChange * std::ssize(monitor_.apply({&fact, 1}));
        monitor_.rewind(mark);
      }
      best = std::min(best, {cost, fact});
    };
    if (!sfp::is_denial(atom)) {
      consider(named);
      return best;
    }
    for (const Fact fact : monitor_.formula().facts(monitor_.formula().variable_of(named))) {
      if (fact != named) consider(fact);
    }
    return best;
  }

  Monitor& monitor_;
  const std::vector<bool>& endings_;
  std::vector<Cost> costs_;
};

// Calls from(fact) for each value of the variable that the move can start at. False if it can start at any.
template <typename From>
bool for_each_origin(const Problem& problem, Move move, Variable variable, const From& from) {
  const Formula& formula = problem.formula;
  const auto names_value = [&](Node node) {
    return !sfp::is_gate(node) && !sfp::is_denial(node) &&
           formula.variable_of(sfp::fact_of(node)) == variable;
  };
  for (const Node& condition : problem.preconditions[move]) {
    const std::span<const Node> options =
        sfp::is_gate(condition) ? formula.inputs(condition) : std::span(&condition, 1);
    if (!std::ranges::all_of(options, names_value)) continue;
    for (const Node option : options) from(sfp::fact_of(option));
    return true;
  }
  return false;
}

}  // namespace

std::vector<bool> possible_endings(const Monitor& monitor, Estimate& estimate) {
  const Formula& formula = monitor.formula();
  std::vector<bool> endings(formula.fact_count());
  estimate.forget();
  for (Fact fact = 0; fact < endings.size(); ++fact)
    endings[fact] = estimate.of(sfp::atom_of(fact)) != Estimate::kNever;
  for (std::uint32_t index = 0; index < monitor.problem().requirement_count(); ++index) {
    const Node node = monitor.problem().requirement(index);
    if (!sfp::is_gate(node) && sfp::is_denial(node)) {
      endings[sfp::fact_of(node)] = false;
      continue;
    }
    const Variable variable = sole_variable(formula, node);
    if (variable == sfp::kFixed) continue;
    for (const Fact fact : formula.facts(variable)) {
      const auto truth = [&](Node atom) { return (sfp::fact_of(atom) == fact) != sfp::is_denial(atom); };
      endings[fact] = endings[fact] && formula.evaluate(node, truth);
    }
  }
  return endings;
}

Target settle(Monitor& monitor, const std::vector<bool>& endings, Target start, std::size_t changes,
              std::mt19937* noise) {
  const Problem& problem = monitor.problem();
  monitor.apply(start.state);
  std::deque<std::uint32_t> doubtful;
  for (std::uint32_t index = 0; index < problem.requirement_count(); ++index) {
    if (!monitor.holds(problem.requirement(index))) doubtful.push_back(index);
  }
  EndingPrices prices(monitor, endings, noise);
  std::vector<Node> atoms;
  while (!doubtful.empty() && changes > 0) {
    const std::uint32_t index = doubtful.front();
    doubtful.pop_front();
    if (monitor.holds(problem.requirement(index))) continue;
    --changes;
    atoms.clear();
    if (!choose_support(problem.formula, problem.requirement(index), prices, atoms)) break;
    for (const Node atom : atoms) {
      if (!monitor.holds(atom)) std::ranges::copy(prices.make_true(atom), std::back_inserter(doubtful));
    }
    if (!monitor.holds(problem.requirement(index))) doubtful.push_back(index);
  }
  start.state = monitor.state();
  start.sound = monitor.unmet_goals() + monitor.broken_constraints() == 0;
  monitor.rewind(0);
  return start;
}

std::vector<std::uint32_t> distances_to(const Monitor& monitor, const Target& target) {
  const Formula& formula = monitor.formula();
  std::vector<std::uint32_t> distances(formula.fact_count(), kNone);
  std::vector<Fact> queue;
  for (Variable variable = 0; variable < formula.variable_count(); ++variable) {
    queue = {target.state[variable]};
    distances[queue[0]] = 0;
    for (std::size_t next = 0; next < queue.size() && queue.size() < formula.facts(variable).size(); ++next) {
      const std::uint32_t distance = distances[queue[next]] + 1;
      const auto reach = [&](Fact fact) {
        if (distances[fact] != kNone) return;
        distances[fact] = distance;
        queue.push_back(fact);
      };
      for (const Move move : monitor.achievers(queue[next])) {
        if (for_each_origin(monitor.problem(), move, variable, reach)) continue;
        std::ranges::for_each(formula.facts(variable), reach);
        break;
      }
    }
  }
  return distances;
}

}  // namespace interlock::planner
