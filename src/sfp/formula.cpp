#include "sfp/formula.hpp"

#include <array>

namespace interlock::sfp {

Variable Formula::add_variable(std::size_t values) {
  const Variable variable = variable_count();
  variables_.insert(variables_.end(), values, variable);
  first_facts_.push_back(variables_.size());
  return variable;
}

Node Formula::denial_of(Fact fact) const {
  const Variable variable = variable_of(fact);
  const Fact first = first_fact(variable);
  if (first_fact(variable + 1) - first != 2) return atom_of(fact) + 1;
  return atom_of(fact == first ? first + 1 : first);
}

Node Formula::add_gate(std::int32_t need, std::span<const Node> inputs) {
  inputs_.push_back(inputs);
  needs_.push_back(need);
  return (gate_count() - 1) | kGateBit;
}

Node Formula::at_least(std::int64_t need, std::span<const Node> inputs) {
  std::int64_t open = 0;
  Node last = kTrue;
  for (const Node input : inputs) {
    if (input == kTrue) --need;
    if (is_constant(input)) continue;
    ++open;
    last = input;
  }
  if (need <= 0 || need > open) return constant(need <= 0);
  if (open == 1) return last;

  for (const Node input : inputs) {
    if (is_constant(input)) continue;
    const bool alike =
        need == open ? is_conjunction(input) : need == 1 && is_gate(input) && this->need(input) == 1;
    const std::span<const Node> added = alike ? this->inputs(input) : std::span(&input, 1);
    scratch_.insert(scratch_.end(), added.begin(), added.end());
  }
  const Node gate = add_gate(need == open ? std::ssize(scratch_) : need, scratch_);
  scratch_.clear();
  return gate;
}

Node Formula::both(Node a, Node b) { return a == b ? a : all(std::array{a, b}); }

Node Formula::either(Node a, Node b) { return a == b ? a : any(std::array{a, b}); }

Node Formula::negation(Node node) {
  if (!is_gate(node)) return is_denial(node) ? node - 1 : denial_of(fact_of(node));
  std::vector<Node> negated(inputs(node).begin(), inputs(node).end());
  for (Node& input : negated) input = negation(input);
  return add_gate(std::ssize(negated) - need(node) + 1, negated);
}

Node Formula::topological(std::shared_ptr<const Topology> topology, std::span<const Node> inputs) {
  if (std::ranges::all_of(inputs, is_constant)) {
    Topology::Signals signals;
    for (const Node input : inputs) signals.push_back(input == kTrue);
    return constant(topology->holds(signals));
  }
  topologies_.push_back(std::move(topology));
  return add_gate(1 - std::ssize(topologies_), inputs);
}

}  // namespace interlock::sfp
