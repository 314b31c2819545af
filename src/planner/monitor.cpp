#include "planner/monitor.hpp"

#include <algorithm>

namespace interlock::planner {

Monitor::Monitor(const Problem& problem, Deadline& deadline)
    : problem_(problem), deadline_(deadline), state_(problem.initial) {
  const Formula& all = formula();
  achievers_ = Lists<Move>::grouped(all.fact_count(), [&](const auto& add) {
    for (Move move = 0; move < problem.move_count(); ++move) {
      for (const Fact fact : problem.effects[move]) add(fact, move);
    }
  });
  readers_ = Lists<std::uint32_t>::grouped(node_count(), [&](const auto& add) {
    for (Node gate = sfp::kGateBit; sfp::gate_number(gate) < all.gate_count(); ++gate) {
      for (const Node input : all.inputs(gate)) add(index(input), gate);
    }
    for (std::uint32_t i = 0; i < problem.requirement_count(); ++i) add(index(problem.requirement(i)), i);
  });
  slack_.reserve(all.gate_count());
  for (Node gate = sfp::kGateBit; sfp::gate_number(gate) < all.gate_count(); ++gate) {
    const auto held = std::ranges::count_if(all.inputs(gate), [&](Node input) { return holds(input); });
    slack_.push_back(all.is_topological(gate) ? static_cast<int>(topology_holds(gate)) - 1
                                              : held - all.need(gate));
  }
  for (std::uint32_t i = 0; i < problem.requirement_count(); ++i) {
    if (!holds(problem.requirement(i))) ++false_[problem.is_goal(i) ? 0 : 1];
  }
  deadline.spend(problem.size());
}

bool Monitor::enabled(Move move) const {
  return std::ranges::all_of(problem_.preconditions[move], [&](Node condition) { return holds(condition); });
}

bool Monitor::changes_something(Move move) const {
  return std::ranges::any_of(problem_.effects[move], [&](Fact fact) { return rival(fact) != fact; });
}

void Monitor::propagate(Node node, bool truth) {
  const std::span<const std::uint32_t> readers = readers_[index(node)];
  deadline_.spend(1 + readers.size());
  for (const std::uint32_t reader : readers) {
    if (!sfp::is_gate(reader)) {
      false_[problem_.is_goal(reader) ? 0 : 1] += truth ? -1 : 1;
      if (!truth) fallen_.push_back(reader);
    } else if (formula().is_topological(reader)) {
      if (truth != holds(reader)) unsettled_.push_back(reader);
    } else {
      std::int32_t& slack = slack_[sfp::gate_number(reader)];
      slack += truth ? 1 : -1;
      if (slack == (truth ? 0 : -1)) propagate(reader, truth);
    }
  }
}

// What turns true goes first, so that a gate whose inputs trade places does not flicker.
void Monitor::set(Fact fact) {
  const Fact old = std::exchange(state_[formula().variable_of(fact)], fact);
  propagate(sfp::atom_of(fact), true);
  propagate(sfp::atom_of(old) + 1, true);
  propagate(sfp::atom_of(old), false);
  propagate(sfp::atom_of(fact) + 1, false);
}

// Most changes are tried and taken back, so recent verdicts are asked for again.
bool Monitor::topology_holds(Node gate) {
  constexpr std::size_t kRemembered = 256;
  sfp::Topology::Signals signals;
  for (const Node input : formula().inputs(gate)) signals.push_back(holds(input));
  deadline_.spend(2 * signals.size());
  if (verdicts_.size() > kRemembered) verdicts_.clear();
  const auto [entry, fresh] = verdicts_.try_emplace({gate, std::move(signals)});
  if (fresh) entry->second = formula().topology(gate)->holds(entry->first.second);
  return entry->second;
}

void Monitor::settle_topologies() {
  if (unsettled_.empty()) return;
  std::vector<Node> gates = std::exchange(unsettled_, {});
  std::ranges::sort(gates);
  gates.erase(std::unique(gates.begin(), gates.end()), gates.end());
  for (const Node gate : gates) {
    const bool truth = topology_holds(gate);
    if (truth == holds(gate)) continue;
    slack_[sfp::gate_number(gate)] = truth ? 0 : -1;
    propagate(gate, truth);
  }
}

std::span<const std::uint32_t> Monitor::apply(std::span<const Fact> facts) {
  fallen_.clear();
  for (const Fact fact : facts) {
    if (rival(fact) == fact) continue;
    trail_.push_back(rival(fact));
    set(fact);
  }
  settle_topologies();
  std::erase_if(fallen_, [&](std::uint32_t requirement) { return holds(problem_.requirement(requirement)); });
  return fallen_;
}

void Monitor::rewind(std::size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) set(trail_.back());
  settle_topologies();
  fallen_.clear();
}

void Monitor::find_obstacles(Node node, std::vector<Variable>& out) const {
  if (holds(node)) return;
  if (!sfp::is_gate(node)) return out.push_back(formula().variable_of(sfp::fact_of(node)));
  for (const Node input : formula().inputs(node)) find_obstacles(input, out);
}

}  // namespace interlock::planner
