#include "p4/cost/model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.hpp"

namespace interlock::p4 {

using Kind = Graph::Node::Kind;

Model::Moments Model::Moments::operator+(const Moments& other) const {
  const long double total = mass + other.mass;
  const long double gap = mean() - other.mean();
  return {total, first + other.first,
          spread + other.spread + (total > 0 ? gap * gap * mass * other.mass / total : 0)};
}

Model::Moments Model::Moments::operator*(const Moments& other) const {
  return {mass * other.mass, first * other.mass + mass * other.first,
          spread * other.mass + mass * other.spread};
}

Model::Model(const Graph& graph, const Target& target, const Source& source)
    : graph_(graph), target_(target), miss_(target.cycles(target.miss)) {
  for (const Graph::Step& step : graph.steps) {
    if (step.work < prices_.size()) continue;
    const std::optional<Price> price = target.price(graph.works[step.work]);
    if (!price)
      source.reject(
          step.at,
          "the target {} has no price for the extern {}: add one under `externs` in a target that extends it",
          target.name, graph.works[step.work].name());
    prices_.push_back(*price);
    costs_.push_back({target.cycles(price->cycles), price->accesses});
  }
  constexpr double kNone = std::numeric_limits<double>::infinity();
  for (const auto& [kind, left, right] : graph.nodes) {
    std::pair<double, double> bounds;
    if (kind == Kind::never) bounds = {kNone, -kNone};
    if (kind == Kind::step) bounds = {cycles(graph.steps[left], 0), cycles(graph.steps[left], 1)};
    if (kind == Kind::sum)
      bounds = {std::min(best_[left], best_[right]), std::max(worst_[left], worst_[right])};
    if (kind == Kind::product) bounds = {best_[left] + best_[right], worst_[left] + worst_[right]};
    best_.push_back(bounds.first);
    worst_.push_back(bounds.second);
  }
  if (!(worst_[graph.root] < 1e150)) reject("the worst case is too large to compute");
}

Model::Moments Model::moments(const Cost& cost, double cache_miss) const {
  const long double all_missing = cost.accesses * miss_;
  const long double mean = cost.hit + cache_miss * all_missing;
  const long double variance =
      cost.accesses > 0 ? cache_miss * (1 - cache_miss) * all_missing * all_missing / std::ceil(cost.accesses)
                        : 0;
  return {1, mean, variance};
}

std::vector<Model::Moments> Model::moments(const Conditions& conditions) const {
  std::vector<Moments> all;
  all.reserve(graph_.nodes.size());

  for (const auto& [kind, left, right] : graph_.nodes) {
    Moments own{kind == Kind::never ? 0.0L : kind == Kind::arm ? conditions.arms[left] : 1.0L};
    if (kind == Kind::step) {
      own = moments(cost(graph_.steps[left]), conditions.cache_miss);
    } else if (kind == Kind::sum) {
      own = all[left] + all[right];
      // Long loops would magnify the rounding in probabilities that add up to one.
      if (std::abs(own.mass - 1) < 1e-13L) own.mass = 1;
    } else if (kind == Kind::product) {
      own = all[left] * all[right];
    }
    all.push_back(own);
  }
  return all;
}

std::vector<Model::Moments> Model::surroundings(const std::vector<Moments>& inside) const {
  std::vector<Moments> outside(inside.size());
  outside[graph_.root].mass = 1;
  for (Graph::Term term = graph_.root; term > Graph::kFree; --term) {
    const auto& [kind, left, right] = graph_.nodes[term];
    if (kind != Kind::sum && kind != Kind::product) continue;
    for (const auto& [part, other] : {std::pair(left, right), std::pair(right, left)}) {
      const Moments beside = kind == Kind::sum ? Moments{1} : inside[other];
      outside[part].mass += outside[term].mass * beside.mass;
      outside[part].first += outside[term].first * beside.mass + outside[term].mass * beside.first;
    }
  }
  return outside;
}

std::vector<std::pair<Graph::Term, double>> Model::worst_path() const {
  const auto parts_of = [&](Graph::Term term) -> std::vector<Graph::Term> {
    const auto& [kind, left, right] = graph_.nodes[term];
    if (kind == Kind::sum) return {worst_[left] >= worst_[right] ? left : right};
    return kind == Kind::product ? std::vector{right, left} : std::vector<Graph::Term>();
  };
  std::vector<double> uses(graph_.nodes.size());
  uses[graph_.root] = 1;
  for (Graph::Term term = graph_.root; term > Graph::kFree; --term) {
    if (uses[term] == 0) continue;
    for (const Graph::Term part : parts_of(term)) uses[part] += uses[term];
  }
  std::vector<std::pair<Graph::Term, double>> path;
  for (std::vector stack = {graph_.root}; !stack.empty();) {
    const Graph::Term term = stack.back();
    stack.pop_back();
    const double count = std::exchange(uses[term], 0);
    if (count == 0) continue;
    if (graph_.nodes[term].kind == Kind::step || graph_.nodes[term].kind == Kind::arm)
      path.emplace_back(term, count);
    std::ranges::copy(parts_of(term), std::back_inserter(stack));
  }
  return path;
}

}  // namespace interlock::p4
