#pragma once

#include <map>
#include <vector>

#include "planner/problem.hpp"

namespace interlock::planner {

// A state of a problem, with the truth of every node in it. A change costs only as much as it affects.
class Monitor {
 public:
  Monitor(const Problem& problem, Deadline& deadline);

  const Problem& problem() const { return problem_; }
  const Formula& formula() const { return problem_.formula; }
  Deadline& deadline() const { return deadline_; }

  const std::vector<Fact>& state() const { return state_; }
  Fact rival(Fact fact) const { return state_[formula().variable_of(fact)]; }  // What its variable has now.

  bool holds(Node node) const {
    if (sfp::is_gate(node)) return slack_[sfp::gate_number(node)] >= 0;
    return (rival(sfp::fact_of(node)) == sfp::fact_of(node)) != sfp::is_denial(node);
  }

  // How many more of a gate's inputs are true than it needs.
  std::int32_t slack(Node gate) const { return slack_[sfp::gate_number(gate)]; }

  bool enabled(Move move) const;
  bool changes_something(Move move) const;
  std::span<const Move> achievers(Fact fact) const { return achievers_[fact]; }

  std::size_t unmet_goals() const { return false_[0]; }
  std::size_t broken_constraints() const { return false_[1]; }

  // Returns the requirements that this made false, which are valid until the next change.
  std::span<const std::uint32_t> apply(std::span<const Fact> facts);

  // Changes since a mark can be taken back. Mark 0 is the initial state.
  std::size_t mark() const { return trail_.size(); }
  void rewind(std::size_t mark);

  // Goes to another state, which becomes mark 0.
  void jump(std::span<const Fact> state) {
    apply(state);
    trail_.clear();
  }

  // The atoms, and then the gates, are numbered in a row.
  std::size_t node_count() const { return 2 * formula().fact_count() + formula().gate_count(); }
  std::size_t index(Node node) const {
    return sfp::is_gate(node) ? 2 * formula().fact_count() + sfp::gate_number(node) : node;
  }

  // Appends the variables of the false atoms that keep a node false.
  void find_obstacles(Node node, std::vector<Variable>& out) const;

 private:
  void set(Fact fact);
  void propagate(Node node, bool truth);
  void settle_topologies();
  bool topology_holds(Node gate);

  const Problem& problem_;
  Deadline& deadline_;
  Lists<Move> achievers_;
  Lists<std::uint32_t> readers_;  // By node: gates, which have their bit set, and requirements.
  std::vector<Fact> state_;
  std::vector<std::int32_t> slack_;
  std::size_t false_[2] = {};
  std::vector<Fact> trail_;
  std::vector<std::uint32_t> fallen_;
  std::vector<Node> unsettled_;
  std::map<std::pair<Node, sfp::Topology::Signals>, bool> verdicts_;
};

}  // namespace interlock::planner
