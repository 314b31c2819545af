#include "planner/ratchet.hpp"

#include <algorithm>
#include <set>

namespace interlock::planner {
namespace {

using sfp::Topology;

bool has_topology(const Formula& formula, Node node) {
  return sfp::is_gate(node) &&
         (formula.is_topological(node) || std::ranges::any_of(formula.inputs(node), [&](Node input) {
            return has_topology(formula, input);
          }));
}

// Makes conditions on the state before one move.
class Ratchet {
 public:
  Ratchet(Problem& problem, Move move, Deadline& deadline)
      : formula_(problem.formula), effects_(problem.effects[move]), deadline_(deadline) {}

  // That a node holds after the move.
  Node after(Node node) {
    deadline_.spend();
    if (!sfp::is_gate(node)) {
      const Fact fact = sfp::fact_of(node);
      for (const Fact effect : effects_) {
        if (formula_.variable_of(effect) == formula_.variable_of(fact))
          return sfp::constant((effect == fact) != sfp::is_denial(node));
      }
      return node;
    }
    std::vector<Node> inputs(formula_.inputs(node).begin(), formula_.inputs(node).end());
    for (Node& input : inputs) input = after(input);
    if (formula_.is_topological(node)) return formula_.topological(formula_.topology(node), inputs);
    return formula_.at_least(formula_.need(node), inputs);
  }

  // That the move takes away neither the clause's excuse nor more of its inputs than it gives.
  Node loses_nothing(const sfp::Clause& clause) {
    std::vector<Node> kept = {keeps(clause.excuse)};
    std::vector<Node> balance;
    for (const Node input : clause.inputs) {
      if (clause.topology) {
        kept.push_back(keeps(input));
      } else if (may_become(input, sfp::kTrue) || may_become(input, sfp::kFalse)) {
        balance.insert(balance.end(), {after(input), surely_not(input)});
      }
    }
    kept.push_back(formula_.at_least(std::ssize(balance) / 2, balance));
    return formula_.all(kept);
  }

  Node keeps(Node node) {
    return may_become(node, sfp::kFalse) ? formula_.either(after(node), surely_not(node)) : sfp::kTrue;
  }

 private:
  bool may_become(Node node, Node truth) {
    bool found = false;
    formula_.for_each_atom(node, [&](Node atom) { found = found || after(atom) == truth; });
    return found;
  }

  // A topological gate has no negation.
  Node surely_not(Node node) { return has_topology(formula_, node) ? sfp::kFalse : formula_.negation(node); }

  Formula& formula_;
  std::span<const Fact> effects_;
  Deadline& deadline_;
};

// Whether the sources that reach no target would reach none with everything up that can come up.
bool is_cut_for_good(const sfp::Clause& clause, Topology::Signals signals) {
  const Topology& topology = *clause.topology;
  if (topology.demand() != Topology::Demand::reach) return false;
  const std::size_t cut_off = topology.shortfalls(signals).size();
  for (std::size_t i = 0; i < signals.size(); ++i) {
    if (!topology.excuses(i) && clause.inputs[i] != sfp::kFalse) signals[i] = 1;
  }
  return topology.shortfalls(signals).size() == cut_off;
}

// For `connected`: that nothing has come up which could help the devices cut off at first, and that no other
// device is cut off. Between two such states the clause gets no worse.
Node same_cut(Problem& problem, const sfp::Clause& clause) {
  if (!clause.topology || clause.topology->demand() >= Topology::Demand::paths) return sfp::kFalse;
  Formula& formula = problem.formula;
  Topology::Signals signals;
  for (const Node input : clause.inputs) signals.push_back(problem.holds_initially(input));
  std::vector<Node> inputs = clause.inputs;
  std::vector<Node> conditions;
  for (const auto& shortfall : clause.topology->shortfalls(signals)) {
    Node& excused = inputs[Topology::kPerDevice * shortfall.device + Topology::kExcused];
    conditions.push_back(formula.negation(std::exchange(excused, sfp::kTrue)));
  }
  const bool for_good = is_cut_for_good(clause, signals);
  for (std::size_t i = 0; !for_good && i < inputs.size(); ++i) {
    if (signals[i] == 0 && !clause.topology->excuses(i)) conditions.push_back(formula.negation(inputs[i]));
  }
  conditions.push_back(formula.topological(clause.topology, inputs));
  return formula.all(conditions);
}

void add_guards(Task& task, const std::vector<std::vector<Node>>& guards) {
  Problem& problem = task.problem;
  const Lists<Node> preconditions = std::exchange(problem.preconditions, {});
  const Lists<Fact> effects = std::exchange(problem.effects, {});
  const std::vector<std::uint32_t> uses = std::exchange(task.uses, {});
  for (Move move = 0; move < uses.size(); ++move) {
    if (std::ranges::count(guards[move], sfp::kFalse) != 0) continue;
    std::vector<Node> needs(preconditions[move].begin(), preconditions[move].end());
    needs.insert(needs.end(), guards[move].begin(), guards[move].end());
    problem.preconditions.push_back(needs);
    problem.effects.push_back(effects[move]);
    task.uses.push_back(uses[move]);
  }
}

}  // namespace

void forbid_worsening(Task& task, const std::vector<sfp::Clause>& broken, Deadline& deadline) {
  constexpr std::size_t kLargestGuarded = 400'000'000;
  Problem& problem = task.problem;
  Formula& formula = problem.formula;
  const auto writers = Lists<Move>::grouped(formula.variable_count(), [&](const auto& add) {
    for (Move move = 0; move < problem.move_count(); ++move) {
      for (const Fact fact : problem.effects[move]) add(formula.variable_of(fact), move);
    }
  });
  std::vector<std::vector<Node>> guards(problem.move_count());
  for (const sfp::Clause& clause : broken) {
    std::set<Move> moves;
    const auto note_writers = [&](Node atom) {
      for (const Move move : writers[formula.variable_of(sfp::fact_of(atom))]) moves.insert(move);
    };
    formula.for_each_atom(clause.excuse, note_writers);
    for (const Node input : clause.inputs) formula.for_each_atom(input, note_writers);

    const Node met =
        formula.either(clause.excuse, clause.topology ? formula.topological(clause.topology, clause.inputs)
                                                      : formula.at_least(clause.need, clause.inputs));
    const Node cut = same_cut(problem, clause);
    for (const Move move : moves) {
      if (problem.size() > kLargestGuarded) throw GaveUp{"a broken rule bears on too many actions"};
      Ratchet ratchet(problem, move, deadline);
      const Node harmless = ratchet.loses_nothing(clause);
      if (harmless == sfp::kTrue) continue;
      const Node no_new_cut = formula.all(std::array{cut, ratchet.after(cut), ratchet.keeps(clause.excuse)});
      const Node guard = formula.any(std::array{harmless, ratchet.after(met), no_new_cut});
      if (guard != sfp::kTrue) guards[move].push_back(guard);
    }
  }
  add_guards(task, guards);
}

bool reads_topology(const Formula& formula, const sfp::Clause& clause) {
  const auto has_one = [&](Node node) { return has_topology(formula, node); };
  return clause.topology || has_one(clause.excuse) || std::ranges::any_of(clause.inputs, has_one);
}

bool worsens_a_topology(const Task& task, std::span<const Move> moves, Deadline& deadline) {
  const Formula& formula = task.problem.formula;
  return std::ranges::any_of(task.broken_topologies, [&](const sfp::Clause& clause) {
    auto state = task.problem.initial;
    const auto is_true = [&](Node atom) {
      return (state[formula.variable_of(sfp::fact_of(atom))] == sfp::fact_of(atom)) != sfp::is_denial(atom);
    };
    const auto lacking = [&] {
      deadline.spend(clause.inputs.size());
      if (formula.evaluate(clause.excuse, is_true)) return std::vector<Topology::Shortfall>();
      Topology::Signals signals;
      for (const Node input : clause.inputs) signals.push_back(formula.evaluate(input, is_true));
      if (clause.topology) return clause.topology->shortfalls(signals);
      // One for each input that is missing.
      return std::vector<Topology::Shortfall>(
          std::max<std::int64_t>(0, clause.need - std::ranges::count(signals, 1)));
    };
    std::vector<Topology::Shortfall> before = lacking();
    return std::ranges::any_of(moves, [&](Move move) {
      for (const Fact fact : task.problem.effects[move]) state[formula.variable_of(fact)] = fact;
      std::vector<Topology::Shortfall> worse = lacking();
      const std::vector<Topology::Shortfall> last = std::exchange(before, worse);
      if (!clause.topology) return worse.size() > last.size();
      clause.topology->keep_worse(worse, last);
      return !worse.empty();
    });
  });
}

}  // namespace interlock::planner
