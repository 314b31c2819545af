#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/cost/analysis.hpp"

namespace interlock::p4 {
namespace {

// Of the branch whose choice changes the mean most, the cheapest and the dearest usual arm.
std::vector<std::size_t> extreme_arms(const Model& model, const Conditions& conditions) {
  const Graph& graph = model.graph();
  const std::vector<Model::Moments> outside = model.surroundings(model.moments(conditions));
  std::vector<std::size_t> result;
  long double widest = 1e-9;
  for (const Graph::Branch& branch : graph.branches) {
    std::vector<std::pair<long double, std::size_t>> gains;
    for (std::size_t i = 0; i < branch.arm_count; ++i) {
      if (graph.arms[branch.first_arm + i].odds == Graph::Arm::Odds::usual)
        gains.emplace_back(outside[branch.arm(i)].first, branch.first_arm + i);
    }
    const auto [least, most] = std::ranges::minmax(gains);
    if (most.first - least.first <= widest) continue;
    widest = most.first - least.first;
    result = {most.second, least.second};
  }
  return result;
}

std::function<double(double)> line_through(double at_zero, double at_one) {
  return [=](double value) { return at_zero + value * (at_one - at_zero); };
}

}  // namespace

Curve Analysis::curve(std::string given, Conditions conditions) const {
  const std::string& parameter = question_.vary;
  if (parameter == "cache_miss") {
    return {std::move(given), 1,
            line_through(model_.mean({conditions.arms, 0}), model_.mean({conditions.arms, 1}))};
  }
  if (const auto constant = target_.constants.find(parameter); constant != target_.constants.end()) {
    const auto mean_with = [&](double value) {
      Target changed = target_;
      changed.constants[parameter] = value;
      return Model(graph_, changed, design_.program().source).mean(conditions);
    };
    const double own = constant->second;
    const double slope = mean_with(own + 1) - mean_with(own);
    const double at_zero = mean_with(own) - own * slope;
    const double crossing = budget_ && slope > 0 ? (*budget_ - at_zero) / slope : 0;
    return {std::move(given), std::max({2 * own, 1.25 * crossing, 1.0}),
            line_through(at_zero, at_zero + slope)};
  }
  const std::size_t arrow = parameter.rfind("->");
  const std::vector<std::size_t> branches =
      branches_named(parameter.substr(0, arrow), graph_, design_.program().source);
  if (arrow == std::string::npos || branches.empty())
    reject("cannot vary '{}': name cache_miss, a constant of the target, or 'BRANCH -> ARM'", parameter);
  return {std::move(given), 1,
          [=, this,
           arm = std::string(trimmed(std::string_view(parameter).substr(arrow + 2)))](double value) mutable {
            for (const std::size_t branch : branches)
              set_branch(conditions, graph_, graph_.branches[branch], {{arm, value}});
            return model_.mean(conditions);
          }};
}

std::vector<Curve> Analysis::curves() const {
  std::vector<Curve> result = {
      curve(question_.traffic ? "the traffic" : "the assumptions", traffic_.conditions)};
  if (question_.vary.find("->") != std::string::npos) return result;
  for (const std::size_t arm : extreme_arms(model_, traffic_.conditions)) {
    const Graph::Branch& branch = graph_.branches[graph_.arms[arm].branch];
    Conditions conditions = traffic_.conditions;
    std::fill_n(conditions.arms.begin() + branch.first_arm, branch.arm_count, 0);
    conditions.arms[arm] = 1;
    result.push_back(curve(graph_.arm_text(arm), std::move(conditions)));
  }
  return result;
}

}  // namespace interlock::p4
