#include "planner/pricing.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

// What is finer than a unit only breaks ties.
constexpr Cost kUnit = Cost{1} << 20;
constexpr Cost kStep = 10 * kUnit;
constexpr Cost kUndoesGoal = 15 * kUnit;
constexpr Cost kBreaksConstraint = 20 * kUnit;
constexpr Cost kDetour = 50 * kUnit;
constexpr Cost kFurtherDetour = 10 * kUnit;
constexpr Cost kUndoesWanted = 100 * kUnit;
constexpr Cost kLosesTarget = 5000 * kUnit;

}  // namespace

Pricing::Pricing(Monitor& monitor, Estimate& estimate, const Target& target, std::mt19937* noise)
    : bars(2 * monitor.formula().fact_count()),
      holds(bars.size()),
      failed_in(bars.size()),
      changed_at(monitor.formula().variable_count()),
      monitor_(monitor),
      estimate_(estimate),
      target_(target),
      distances_(distances_to(monitor, target)),
      salt_(noise == nullptr ? 0 : (std::uint64_t{(*noise)()} << 32 | (*noise)())) {}

template <typename Visit>
void Pricing::for_each_achiever(Node atom, const Visit& visit) const {
  const Fact named = sfp::fact_of(atom);
  if (!sfp::is_denial(atom)) {
    for (const Move move : monitor_.achievers(named)) visit(move);
    return;
  }
  for (const Fact fact : monitor_.formula().facts(monitor_.formula().variable_of(named))) {
    if (fact == named || is_barred(sfp::atom_of(fact))) continue;
    for (const Move move : monitor_.achievers(fact)) visit(move);
  }
}

// The assumed value of the atom's variable, or 0.
Fact Pricing::assumption(Node atom) const {
  const Formula& formula = monitor_.formula();
  const Variable variable = formula.variable_of(sfp::fact_of(atom));
  const auto found =
      std::ranges::find(assumed, variable, [&](Fact fact) { return formula.variable_of(fact); });
  return found == assumed.end() ? 0 : *found;
}

bool Pricing::is_true(Node atom) const {
  monitor_.deadline().spend();
  const Fact fact = assumption(atom);
  return fact == 0 ? monitor_.holds(atom) : (fact == sfp::fact_of(atom)) != sfp::is_denial(atom);
}

Cost Pricing::bound(Node atom) {
  if (assumption(atom) != 0 || is_barred(atom)) return kImpossible;
  // An atom that nothing achieves is still tried, last, as its failure shows which goal came too early.
  Cost least = kImpossible / 1024;
  for_each_achiever(atom, [&](Move move) { least = std::min(least, rough_price(move)); });
  return least;
}

Cost Pricing::side_effects(Move move) const {
  Cost cost = 0;
  Cost detour = kDetour;
  for (const Fact fact : monitor_.problem().effects[move]) {
    const Fact old = monitor_.rival(fact);
    if (old == fact) continue;
    cost += std::min<Cost>(changed_at[monitor_.formula().variable_of(fact)], kUnit - 1);
    if (holds[sfp::atom_of(old)] + holds[sfp::atom_of(fact) + 1] > 0) cost += kUndoesWanted;
    if (distances_[fact] >= distances_[old]) cost += std::exchange(detour, kFurtherDetour);
    if (distances_[fact] == kNone && distances_[old] != kNone) cost += kLosesTarget;
  }
  return cost;
}

// Beyond the one for each unmet precondition that the rough price allows.
Cost Pricing::further_steps(Move move) {
  Cost steps = 0;
  for (const Node condition : monitor_.problem().preconditions[move]) {
    steps += std::clamp<Cost>(estimate_.of(condition), 1, 2'000'000) - 1;
  }
  return kStep * steps;
}

Cost Pricing::rough_price(Move move) {
  monitor_.deadline().spend(2);
  Cost cost = kStep;
  for (const Node condition : monitor_.problem().preconditions[move]) {
    if (monitor_.holds(condition)) continue;
    cost += kStep;
    if (sfp::is_gate(condition)) continue;
    if (is_barred(condition)) return kImpossible;
    const Fact fact = sfp::fact_of(condition);
    if (!sfp::is_denial(condition) && distances_[fact] >= distances_[monitor_.rival(fact)]) cost += kDetour;
  }
  cost += side_effects(move);
  if (!target_.favoured.empty() && !std::ranges::binary_search(target_.favoured, move)) cost += kLosesTarget;
  if (salt_ != 0)
    cost += static_cast<Cost>(((move + salt_) * (salt_ | 1) * 0x9E3779B97F4A7C15 >> 32) % kDetour);
  return cost;
}

Cost Pricing::harm(Move move) {
  const std::size_t mark = monitor_.mark();
  Cost cost = 0;
  for (const std::uint32_t fallen : monitor_.apply(monitor_.problem().effects[move])) {
    cost += monitor_.problem().is_goal(fallen) ? kUndoesGoal : kBreaksConstraint;
  }
  monitor_.rewind(mark);
  return cost;
}

Pricing::Options::Options(Pricing& pricing, Node atom) : pricing_(pricing) {
  pricing.for_each_achiever(atom, [&](Move move) { heap_.push_back({0, move, Stage::glanced}); });
  for (Option& option : heap_) option.cost = pricing.rough_price(option.move);
  std::erase_if(heap_, [](const Option& option) { return option.cost == kImpossible; });
  std::ranges::make_heap(heap_, std::greater<>());
}

std::pair<Move, Cost> Pricing::Options::next(bool price_sole_option) {
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, std::greater<>());
    Option& best = heap_.back();
    if (best.stage == Stage::tried || (heap_.size() == 1 && !price_sole_option)) {
      const std::pair result(best.move, best.cost);
      heap_.pop_back();
      return result;
    }
    const bool glanced = best.stage == Stage::glanced;
    best.cost += glanced ? pricing_.further_steps(best.move) : pricing_.harm(best.move);
    best.stage = glanced ? Stage::estimated : Stage::tried;
    std::ranges::push_heap(heap_, std::greater<>());
  }
  return {kNone, kImpossible};
}

}  // namespace interlock::planner
