#include "planner/estimate.hpp"

#include <algorithm>

namespace interlock::planner {

Estimate::Estimate(const Monitor& monitor)
    : monitor_(monitor),
      first_gate_(monitor.index(sfp::kGateBit)),
      first_move_(monitor.node_count()),
      items_(monitor.node_count() + monitor.problem().move_count()) {}

void Estimate::finish(std::uint32_t item, std::uint32_t cost) {
  items_[item].cost = cost;
  items_[item].missing = 0;
  finished_.emplace(cost, item);
}

void Estimate::meet(std::uint32_t item) {
  Item& met = items_[item];
  if (met.batch == batch_) return;
  if (met.batch < first_batch_) {
    met = {.cost = item >= first_move_ ? 1U : 0U, .missing = 1};
    unexplored_.push_back(item);
  } else if (met.missing == 0) {
    finished_.emplace(met.cost, item);
  }
  met.batch = batch_;
  met.users = kNone;
}

void Estimate::depend(std::uint32_t user, std::uint32_t item) {
  meet(item);
  uses_.push_back({user, items_[item].users});
  items_[item].users = uses_.size() - 1;
}

void Estimate::depend_on_false(std::uint32_t user, std::span<const Node> nodes) {
  for (const Node node : nodes) {
    if (!monitor_.holds(node)) depend(user, monitor_.index(node));
  }
}

void Estimate::explore_atom(Node atom) {
  const Fact fact = sfp::fact_of(atom);
  if (sfp::is_denial(atom)) {
    for (const Fact other : monitor_.formula().facts(monitor_.formula().variable_of(fact))) {
      if (other != fact) depend(atom, sfp::atom_of(other));
    }
    return;
  }
  const std::span<const Move> achievers = monitor_.achievers(fact);
  if (std::ranges::any_of(achievers, [&](Move move) { return monitor_.enabled(move); }))
    return finish(atom, 1);
  for (const Move move : achievers) depend(atom, first_move_ + move);
}

void Estimate::explore(std::uint32_t item) {
  if (item < first_gate_) return explore_atom(item);
  if (item >= first_move_) {
    const std::size_t before = uses_.size();
    depend_on_false(item, monitor_.problem().preconditions[item - first_move_]);
    items_[item].missing = static_cast<std::int32_t>(uses_.size() - before);
    return;
  }
  const Node gate = (item - first_gate_) | sfp::kGateBit;
  items_[item].missing = -monitor_.slack(gate);
  depend_on_false(item, monitor_.formula().inputs(gate));
}

std::uint32_t Estimate::of(Node node) {
  constexpr std::uint32_t kLargest = 1'000'000;
  if (monitor_.holds(node)) return 0;
  const Item& wanted = items_[monitor_.index(node)];
  if (wanted.batch < first_batch_) {
    ++batch_;
    uses_.clear();
    meet(monitor_.index(node));
    while (!unexplored_.empty()) {
      const std::uint32_t item = unexplored_.back();
      unexplored_.pop_back();
      explore(item);
    }
    while (!finished_.empty()) {
      const auto [cost, item] = finished_.top();
      finished_.pop();
      for (std::uint32_t use = items_[item].users; use != kNone; use = uses_[use].next) {
        Item& user = items_[uses_[use].user];
        if (user.missing == 0) continue;
        user.cost = std::min(kLargest, user.cost + cost);
        if (--user.missing == 0) finish(uses_[use].user, user.cost);
      }
    }
    monitor_.deadline().spend(1 + 2 * uses_.size());
  }
  return wanted.missing == 0 ? wanted.cost : kNever;
}

}  // namespace interlock::planner
