#pragma once

#include <vector>

#include "planner/problem.hpp"

namespace interlock::planner {

// Some of a problem's variables, moves and requirements, each in order.
struct Selection {
  std::vector<Variable> variables = {sfp::kFixed};
  std::vector<Move> moves;
  std::vector<std::uint32_t> requirements;

  // From the numbering of the part to that of the whole.
  Refutation lift(Refutation refutation) const;
};

// The parts that no move or requirement joins, leaving out those whose goals hold already and the variables
// that nothing reads. No requirement may be a constant.
std::vector<Selection> independent_parts(const Problem& problem);

// Makes problems of selections. What is said of a variable that is not selected is taken to be true, so every
// solution of the whole gives one of the part.
class Extractor {
 public:
  explicit Extractor(const Problem& whole);

  // Drops from `selection` the moves and requirements that come to nothing.
  Problem extract(Selection& selection);

 private:
  Node copy(Node node, Formula& to);
  Fact local_fact(Fact fact, const Formula& to) const;

  const Problem& whole_;
  std::vector<Variable> variables_;  // The part's number for each; fixed if it has none.
  std::vector<Node> gates_;
  std::vector<std::uint32_t> copied_;
  std::vector<Node> stack_;
};

}  // namespace interlock::planner
