#pragma once

#include <optional>
#include <random>
#include <variant>

#include "planner/repair.hpp"
#include "planner/schedule.hpp"
#include "planner/search.hpp"

namespace interlock::planner {

using Answer = std::variant<Schedule, Refutation>;

// Works on one problem in rounds, each with twice the effort of the last: the fast search, then the proofs
// that are quick, then the complete search. The problem's constraints must hold at first.
class Solver {
 public:
  Solver(const Problem& problem, Deadline& deadline);

  // `polish` is the work that may go into making a plan shorter still. What is used is taken from it.
  std::optional<Answer> advance(std::uint64_t& polish);

 private:
  std::optional<Refutation> aim(bool share_out);
  void repair_in_turns();
  std::optional<Refutation> refute();
  void offer(Sequence plan);
  bool can_be_shorter(const Sequence& plan) const;
  Schedule finish(std::uint64_t& polish);
  std::mt19937* noise() { return patience_ > 1 ? &random_ : nullptr; }

  const Problem& problem_;
  Deadline& deadline_;
  Monitor monitor_;
  Estimate estimate_;
  std::vector<bool> endings_;
  Target target_;
  bool allotted_ = false;
  bool overlong_ = false;

  std::vector<std::uint32_t> failed_goals_;
  std::optional<Search> search_;
  std::optional<Sequence> best_;
  std::size_t patience_ = 1;
  std::mt19937 random_;
};

// Solves each independent part, and parts that are alike only once. Throws GaveUp at the deadline.
Answer solve_problem(const Problem& problem, Deadline& deadline);

}  // namespace interlock::planner
