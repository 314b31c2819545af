#include "planner/parts.hpp"

#include <numeric>

namespace interlock::planner {
namespace {

// Disjoint sets of variables. The fixed variable stands for none, and joins nothing.
class Joiner {
 public:
  explicit Joiner(const Formula& formula)
      : formula_(formula),
        leaders_(formula.variable_count()),
        read_(leaders_.size()),
        gates_(formula.gate_count()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  Variable find(Variable variable) {
    while (leaders_[variable] != variable) variable = leaders_[variable] = leaders_[leaders_[variable]];
    return variable;
  }

  Variable join(Variable a, Variable b) {
    if (a == sfp::kFixed || b == sfp::kFixed) return a + b;
    const auto [low, high] = std::minmax({find(a), find(b)});
    return leaders_[high] = low;
  }

  // Joins all that a node reads, and returns one of them.
  Variable read(Node node) {
    if (!sfp::is_gate(node)) {
      const Variable variable = formula_.variable_of(sfp::fact_of(node));
      read_[variable] = true;
      return variable;
    }
    Variable& known = gates_[sfp::gate_number(node)];
    if (known != sfp::kFixed) return known;
    for (const Node input : formula_.inputs(node)) known = join(known, read(input));
    return known;
  }

  bool is_read(Variable variable) const { return read_[variable]; }

 private:
  const Formula& formula_;
  std::vector<Variable> leaders_;
  std::vector<bool> read_;
  std::vector<Variable> gates_;
};

// Returns a variable of the move's part, or none if it writes nothing that is read.
Variable join_move(const Problem& problem, Move move, Joiner& joiner) {
  Variable home = sfp::kFixed;
  for (const Fact fact : problem.effects[move]) {
    const Variable variable = problem.formula.variable_of(fact);
    if (joiner.is_read(variable)) home = joiner.join(home, variable);
  }
  if (home == sfp::kFixed) return home;
  for (const Node condition : problem.preconditions[move]) joiner.join(home, joiner.read(condition));
  return home;
}

}  // namespace

Refutation Selection::lift(Refutation refutation) const {
  for (Variable& variable : refutation.variables) variable = variables[variable];
  for (std::uint32_t& requirement : refutation.requirements) requirement = requirements[requirement];
  return refutation;
}

std::vector<Selection> independent_parts(const Problem& problem) {
  Joiner joiner(problem.formula);
  for (const Node condition : problem.preconditions.items()) joiner.read(condition);
  for (std::uint32_t index = 0; index < problem.requirement_count(); ++index)
    joiner.read(problem.requirement(index));
  std::vector<Variable> homes;
  homes.reserve(problem.move_count());
  for (Move move = 0; move < problem.move_count(); ++move) homes.push_back(join_move(problem, move, joiner));

  std::vector<Selection> parts;
  std::vector<std::uint32_t> numbers(problem.formula.variable_count(), kNone);
  for (const Node goal : problem.goals) {
    std::uint32_t& number = numbers[joiner.find(joiner.read(goal))];
    if (number != kNone || problem.holds_initially(goal)) continue;
    number = parts.size();
    parts.emplace_back();
  }
  const auto add = [&](Variable home, std::vector<std::uint32_t> Selection::* list, std::uint32_t item) {
    if (const std::uint32_t number = numbers[joiner.find(home)]; number != kNone)
      (parts[number].*list).push_back(item);
  };
  for (Variable variable = 1; variable < numbers.size(); ++variable)
    add(variable, &Selection::variables, variable);
  for (Move move = 0; move < problem.move_count(); ++move) add(homes[move], &Selection::moves, move);
  for (std::uint32_t index = 0; index < problem.requirement_count(); ++index) {
    add(joiner.read(problem.requirement(index)), &Selection::requirements, index);
  }
  return parts;
}

Extractor::Extractor(const Problem& whole)
    : whole_(whole), variables_(whole.formula.variable_count()), gates_(whole.formula.gate_count(), kNone) {}

// Zero if the variable is not selected.
Fact Extractor::local_fact(Fact fact, const Formula& to) const {
  const Variable variable = whole_.formula.variable_of(fact);
  if (variables_[variable] == sfp::kFixed) return 0;
  return to.first_fact(variables_[variable]) + (fact - whole_.formula.first_fact(variable));
}

Node Extractor::copy(Node node, Formula& to) {
  if (sfp::is_constant(node)) return node;
  if (!sfp::is_gate(node)) {
    const Fact fact = local_fact(sfp::fact_of(node), to);
    return fact == 0 ? sfp::kTrue : sfp::atom_of(fact) + (sfp::is_denial(node) ? 1 : 0);
  }
  Node& known = gates_[sfp::gate_number(node)];
  if (known != kNone) return known;
  copied_.push_back(sfp::gate_number(node));
  const Formula& from = whole_.formula;
  const std::size_t base = stack_.size();
  for (const Node input : from.inputs(node)) {
    const Node copied = copy(input, to);
    stack_.push_back(copied);
  }
  const auto inputs = std::span(stack_).subspan(base);
  known = from.is_topological(node) ? to.topological(from.topology(node), inputs)
                                    : to.at_least(from.need(node), inputs);
  stack_.resize(base);
  return known;
}

Problem Extractor::extract(Selection& selection) {
  Problem part;
  for (const Variable variable : std::span(selection.variables).subspan(1)) {
    variables_[variable] = part.formula.add_variable(whole_.formula.facts(variable).size());
    part.initial.push_back(local_fact(whole_.initial[variable], part.formula));
  }
  std::vector<std::uint32_t> list;
  std::erase_if(selection.moves, [&](Move move) {
    list.clear();
    for (const Fact fact : whole_.effects[move]) list.push_back(local_fact(fact, part.formula));
    std::erase(list, 0);
    if (list.empty()) return true;
    part.effects.push_back(list);
    list.clear();
    for (const Node condition : whole_.preconditions[move]) list.push_back(copy(condition, part.formula));
    std::erase(list, sfp::kTrue);
    part.preconditions.push_back(list);
    return false;
  });
  std::erase_if(selection.requirements, [&](std::uint32_t index) {
    const Node node = copy(whole_.requirement(index), part.formula);
    if (node != sfp::kTrue) (whole_.is_goal(index) ? part.goals : part.constraints).push_back(node);
    return node == sfp::kTrue;
  });

  for (const Variable variable : selection.variables) variables_[variable] = sfp::kFixed;
  for (const std::uint32_t gate : copied_) gates_[gate] = kNone;
  copied_.clear();
  return part;
}

}  // namespace interlock::planner
