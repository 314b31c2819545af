#include "p4/cost/graph.hpp"

#include "base/error.hpp"

namespace interlock::p4 {

Graph::Term Graph::add(Node node) {
  constexpr std::size_t kMaxNodes = 3'000'000;
  if (nodes.size() == kMaxNodes)
    reject("the cost formula has more than {} terms: lower the target's limits", kMaxNodes);
  nodes.push_back(node);
  return nodes.size() - 1;
}

Graph::Term Graph::step(const Work& work, Position at, const Owner& owner) {
  const auto [place, fresh] = work_places_.emplace(work, works.size());
  if (fresh) works.push_back(work);
  steps.push_back({place->second, at, owner});
  return add({Node::Kind::step, static_cast<std::uint32_t>(steps.size() - 1)});
}

Graph::Term Graph::sum(Term left, Term right) {
  if (never(left)) return never(right) ? kNever : right;
  return never(right) ? left : add({Node::Kind::sum, left, right});
}

Graph::Term Graph::product(Term left, Term right) {
  if (never(left) || never(right)) return kNever;
  if (left == kFree || right == kFree) return left == kFree ? right : left;
  return add({Node::Kind::product, left, right});
}

const Graph::Branch& Graph::branch(const Fork& fork, Branch branch, std::vector<Arm> branch_arms) {
  const auto [place, fresh] = branch_at.emplace(fork, branches.size());
  if (!fresh) return branches[place->second];
  branch.first_arm = arms.size();
  branch.arm_count = branch_arms.size();
  branch.first_term = nodes.size();
  for (Arm& arm : branch_arms) {
    add({arm.odds == Arm::Odds::never ? Node::Kind::never : Node::Kind::arm,
         static_cast<std::uint32_t>(arms.size())});
    arm.branch = place->second;
    arms.push_back(std::move(arm));
  }
  return branches.emplace_back(std::move(branch));
}

}  // namespace interlock::p4
