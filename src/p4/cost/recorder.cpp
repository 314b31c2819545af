#include "p4/cost/recorder.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"

namespace interlock::p4 {

Recorder::Recorder(const Model& model, const Stage* only)
    : model_(model), only_(only), taken_(model.graph().arms.size()) {}

std::vector<Packet> Recorder::process(Switch& target, const Packet& packet) {
  packet_ = {};
  has_run_ = false;
  counting_ = only_ == nullptr;
  std::vector<Packet> sent = target.process(packet);
  if (only_ != nullptr && !has_run_) return sent;
  const Graph::Term root = model_.graph().root;
  const double slowest = packet_.hit + packet_.accesses * model_.miss_cycles();
  if (packet_.hit < model_.best(root) * (1 - 1e-9) || slowest > model_.worst(root) * (1 + 1e-9))
    ++measured_.outside_bounds;
  ++measured_.packets;
  ++measured_.costs[{packet_.hit, packet_.accesses}];
  return sent;
}

void Recorder::entered(const Stage* stage) {
  if (only_ == nullptr) return;
  counting_ = stage == only_ && !has_run_;
  has_run_ |= counting_;
}

void Recorder::did(const Work& work) {
  if (!counting_) return;
  const auto [known, fresh] = works_.emplace(work, Tally());
  Tally& tally = known->second;
  if (fresh) {
    const std::optional<Price> price = model_.target().price(work);
    if (!price) reject("the target has no price for the extern {}", work.name());
    tally.each = {model_.target().cycles(price->cycles), price->accesses};
  }
  ++tally.times;
  packet_.hit += tally.each.hit;
  packet_.accesses += tally.each.accesses;
}

const Graph::Branch* Recorder::branch(const Fork& fork) const {
  const Graph& graph = model_.graph();
  const auto found = counting_ ? graph.branch_at.find(fork) : graph.branch_at.end();
  return found == graph.branch_at.end() ? nullptr : &graph.branches[found->second];
}

void Recorder::took(const Fork& fork, std::size_t arm) {
  const Graph::Branch* found = branch(fork);
  if (found == nullptr) return;
  arm = found->first_arm + std::min<std::size_t>(arm, found->arm_count - 1);
  if (model_.graph().arms[arm].odds != Graph::Arm::Odds::never) ++taken_[arm];
}

void Recorder::sized(const Fork& fork, std::int64_t bits) {
  const Graph::Branch* found = branch(fork);
  if (found == nullptr) return;
  const double part = std::min(static_cast<double>(bits - found->least) / (found->most - found->least), 1.0);
  taken_[found->first_arm] += 1 - part;
  taken_[found->first_arm + 1] += part;
}

void Recorder::fill(Traffic& traffic) const {
  for (std::size_t index = 0; const Graph::Branch& branch : model_.graph().branches) {
    const auto first = taken_.begin() + branch.first_arm;
    const double total = std::accumulate(first, first + branch.arm_count, 0.0);
    traffic.stated[index++] = true;
    if (total == 0) continue;
    std::transform(first, first + branch.arm_count, traffic.conditions.arms.begin() + branch.first_arm,
                   [&](double count) { return count / total; });
  }
  traffic.measured = measured_;
  for (const auto& [work, tally] : works_) traffic.measured->operations[work.name()] += tally.times;
}

}  // namespace interlock::p4
