#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "sfp/formula.hpp"

namespace interlock::planner {

using sfp::Fact;
using sfp::Formula;
using sfp::Lists;
using sfp::Node;
using sfp::Variable;

// An action with its arguments, by its number in a Problem.
using Move = std::uint32_t;
using Sequence = std::vector<Move>;

inline constexpr std::uint32_t kNone = UINT32_MAX;

// A task with the names taken out. Equal problems have the same solutions.
struct Problem {
  Formula formula;
  std::vector<Fact> initial = {0};  // By variable.
  Lists<Node> preconditions;        // By move.
  Lists<Fact> effects;
  std::vector<Node> goals;
  std::vector<Node> constraints;

  std::uint32_t move_count() const { return effects.size(); }
  std::size_t size() const { return formula.size() + preconditions.items().size() + effects.items().size(); }

  // Goals and constraints are numbered together, goals first.
  std::uint32_t requirement_count() const { return goals.size() + constraints.size(); }
  Node requirement(std::uint32_t index) const {
    return is_goal(index) ? goals[index] : constraints[index - goals.size()];
  }
  bool is_goal(std::uint32_t requirement) const { return requirement < goals.size(); }

  bool holds_initially(Node node) const {
    return formula.evaluate(node, [&](Node atom) {
      const Fact fact = sfp::fact_of(atom);
      return (initial[formula.variable_of(fact)] == fact) != sfp::is_denial(atom);
    });
  }

  bool operator==(const Problem&) const = default;
};

// Why a problem has no solution.
struct Refutation {
  std::string reason;
  std::vector<Variable> variables;
  std::vector<std::uint32_t> requirements;
};

// Thrown when time or memory runs out.
struct GaveUp {
  std::string reason;
};

// Thrown when an allowance of work is used up.
struct Overrun {};

class Deadline {
 public:
  explicit Deadline(std::chrono::duration<double> limit) : end_(std::chrono::steady_clock::now() + limit) {}

  // Counts work, and looks at the clock now and then.
  void spend(std::uint64_t work = 1) {
    work_ += work;
    if (work_ < next_look_) return;
    next_look_ = work_ + 20'000;
    if (std::chrono::steady_clock::now() > end_) throw GaveUp{"the time limit was reached"};
    if (work_ > allowed_) throw Overrun();
  }

  // From now on.
  void allow(std::uint64_t work) { allowed_ = work_ + work; }
  void allow_any() { allowed_ = UINT64_MAX; }

  // Budgets are in work, not time, so that a task has the same plan on every run.
  std::uint64_t work() const { return work_; }

 private:
  std::chrono::time_point<std::chrono::steady_clock, std::chrono::duration<double>> end_;
  std::uint64_t work_ = 0;
  std::uint64_t allowed_ = UINT64_MAX;
  std::uint64_t next_look_ = 20'000;
};

}  // namespace interlock::planner
