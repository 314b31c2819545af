#pragma once

#include <map>
#include <string>
#include <vector>

#include "p4/work.hpp"

namespace interlock::p4 {

// All the ways through a program, as one formula whose equal parts are shared. A sum is a choice and a
// product is a sequence, so its size follows that of the program's text and not the number of its paths.
// Evaluating it with different meanings for sum and product gives the bounds, the moments and the
// distribution of the cost.
class Graph {
 public:
  using Term = std::uint32_t;  // A node comes after those that it is made of.
  static constexpr Term kNever = 0, kFree = 1;

  struct Node {
    enum class Kind : std::uint8_t { never, free, step, arm, sum, product };
    Kind kind;
    std::uint32_t left = 0;  // Or the index into `steps` or `arms`.
    std::uint32_t right = 0;
  };

  // Who is charged for a step.
  struct Owner {
    auto operator<=>(const Owner&) const = default;
    const Stage* stage = nullptr;
    const Instance* table = nullptr;
  };

  struct Step {
    std::uint32_t work;  // Index into `works`.
    Position at;
    Owner owner;
  };

  struct Arm {
    enum class Odds : std::uint8_t { never, rare, usual };  // Without stated traffic, usual arms share all.
    std::string name;
    Odds odds = Odds::usual;
    std::string alias;  // Another name, which several arms may share.
    std::uint32_t branch = 0;
  };

  struct Branch {
    // A `failure` is a parser's step that fails on a malformed packet. A `size` has an arm for the least and
    // one for the most bits, and a packet between them takes a part of each.
    enum class Kind : std::uint8_t { choice, failure, size };
    std::string name;
    Position at = 0;
    Kind kind = Kind::choice;
    std::int64_t least = 0, most = 0;
    std::uint32_t first_arm = 0, arm_count = 0;
    Term first_term = 0;

    Term arm(std::size_t index) const { return first_term + index; }
  };

  Term step(const Work& work, Position at, const Owner& owner);
  Term sum(Term left, Term right);
  Term product(Term left, Term right);

  // The branch at a fork, which is added the first time. Arms that are never taken are Graph::kNever.
  const Branch& branch(const Fork& fork, Branch branch, std::vector<Arm> branch_arms);

  std::string arm_text(std::size_t arm) const {
    return branches[arms[arm].branch].name + " -> " + arms[arm].name;
  }

  std::vector<Node> nodes = {{Node::Kind::never}, {Node::Kind::free}};
  Term root = kNever;
  std::vector<Work> works;
  std::vector<Step> steps;
  std::vector<Arm> arms;
  std::deque<Branch> branches;
  std::map<Fork, std::uint32_t> branch_at;
  std::vector<std::pair<Owner, Term>> parts;  // One run of each stage and table.
  std::vector<std::string> bounds;            // The target's limits that it relies on, as sentences.

 private:
  Term add(Node node);
  bool never(Term term) const { return nodes[term].kind == Node::Kind::never; }

  std::map<Work, std::uint32_t> work_places_;
};

}  // namespace interlock::p4
