#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <ranges>
#include <span>
#include <vector>

#include "sfp/lists.hpp"
#include "sfp/topology.hpp"

namespace interlock::sfp {

// A variable has a few values. A fact says that one variable has one of them; its facts are numbered in a
// row.
using Variable = std::uint32_t;
using Fact = std::uint32_t;

// A gate, or an atom: that a fact holds, or that it does not.
using Node = std::uint32_t;

// Variable 0 has one value, so its atoms are the constants.
inline constexpr Variable kFixed = 0;
inline constexpr Node kTrue = 0;
inline constexpr Node kFalse = 1;
inline constexpr Node kGateBit = 1U << 31;

inline Node constant(bool truth) { return truth ? kTrue : kFalse; }
inline bool is_constant(Node node) { return node <= kFalse; }
inline bool is_gate(Node node) { return (node & kGateBit) != 0; }
inline std::uint32_t gate_number(Node gate) { return gate & ~kGateBit; }
inline Node atom_of(Fact fact) { return 2 * fact; }
inline Fact fact_of(Node atom) { return atom / 2; }
inline bool is_denial(Node atom) { return (atom & 1) != 0; }

// Ground conditions. Negation is only in atoms, and a gate never turns false because an input turns true. So
// what holds with each doubtful atom taken as false holds however the doubts turn out.
class Formula {
 public:
  Formula() { add_variable(1); }

  Variable add_variable(std::size_t values);
  std::uint32_t variable_count() const { return first_facts_.size() - 1; }
  std::uint32_t fact_count() const { return variables_.size(); }
  std::uint32_t gate_count() const { return needs_.size(); }

  Variable variable_of(Fact fact) const { return variables_[fact]; }
  Fact first_fact(Variable variable) const { return first_facts_[variable]; }
  auto facts(Variable variable) const {
    return std::views::iota(first_facts_[variable], first_facts_[variable + 1]);
  }

  // Where there are just two values, this is the atom of the other.
  Node denial_of(Fact fact) const;

  // These fold constants away, so they may return one, or an atom.
  Node at_least(std::int64_t need, std::span<const Node> inputs);
  Node all(std::span<const Node> inputs) { return at_least(std::ssize(inputs), inputs); }
  Node any(std::span<const Node> inputs) { return at_least(1, inputs); }
  Node both(Node a, Node b);
  Node either(Node a, Node b);
  Node negation(Node node);  // Not of a topological gate.
  Node topological(std::shared_ptr<const Topology> topology, std::span<const Node> inputs);

  // Valid until a gate is added.
  std::span<const Node> inputs(Node gate) const { return inputs_[gate_number(gate)]; }

  // How many inputs must hold. A topological gate's topology decides instead.
  std::int32_t need(Node gate) const { return needs_[gate_number(gate)]; }
  bool is_topological(Node gate) const { return need(gate) <= 0; }
  const std::shared_ptr<const Topology>& topology(Node gate) const { return topologies_[-need(gate)]; }
  bool is_conjunction(Node node) const { return is_gate(node) && need(node) == std::ssize(inputs(node)); }

  // `truth` is asked about atoms, constants aside.
  template <typename Truth>
  bool evaluate(Node node, const Truth& truth) const {
    if (!is_gate(node)) return is_constant(node) ? node == kTrue : truth(node);
    if (is_topological(node)) {
      Topology::Signals signals;
      for (const Node input : inputs(node)) signals.push_back(evaluate(input, truth));
      return topology(node)->holds(signals);
    }
    std::int64_t missing = need(node);
    std::int64_t spare = std::ssize(inputs(node)) - missing;
    for (const Node input : inputs(node)) {
      if (evaluate(input, truth) ? --missing == 0 : --spare < 0) break;
    }
    return missing == 0;
  }

  template <typename Visit>
  void for_each_atom(Node node, const Visit& visit) const {
    if (is_gate(node)) {
      for (const Node input : inputs(node)) for_each_atom(input, visit);
    } else if (!is_constant(node)) {
      visit(node);
    }
  }

  // Variables, facts and inputs: a measure of the memory that it takes.
  std::size_t size() const { return variables_.size() + inputs_.items().size(); }

  bool operator==(const Formula&) const = default;

 private:
  Node add_gate(std::int32_t need, std::span<const Node> inputs);

  std::vector<Fact> first_facts_ = {0};
  std::vector<Variable> variables_;
  Lists<Node> inputs_;
  std::vector<std::int32_t> needs_;
  std::vector<std::shared_ptr<const Topology>> topologies_;
  std::vector<Node> scratch_;  // Empty between calls.
};

}  // namespace interlock::sfp
