#include <algorithm>
#include <array>
#include <cmath>

#include "p4/cost/model.hpp"

namespace interlock::p4 {
namespace {

struct Point {
  double cost, mass;
};

// The part of a distribution that lies within the budget.
using Points = std::vector<Point>;

// Collects points, and merges those that fall in one bin into their centre of mass.
class Bins {
 public:
  explicit Bins(double budget) : budget_(budget), scale_(kCount / std::max(budget, 1.0)) {}

  void add(double cost, double mass) {
    if (cost > budget_ * (1 + 1e-12) || mass < 1e-15) return;
    const auto index = std::min(static_cast<std::size_t>(cost * scale_), kCount);
    if (bins_[index].mass == 0) used_.push_back(index);
    bins_[index].cost += cost * mass;
    bins_[index].mass += mass;
  }

  // The number of misses among a step's accesses is binomial.
  void add_step(const Model::Cost& cost, double miss_cycles, double miss) {
    const double count = std::ceil(cost.accesses);
    if (count == 0 || miss == 0 || miss == 1 || miss_cycles == 0)
      return add(cost.hit + cost.accesses * miss * miss_cycles, 1);
    const double each = miss_cycles * cost.accesses / count;
    double log_mass = count * std::log1p(-miss);
    for (std::int64_t misses = 0; misses <= std::min({count, budget_ / each, 1e6}); ++misses) {
      add(cost.hit + misses * each, std::exp(log_mass));
      log_mass += std::log((count - misses) / (misses + 1) * miss / (1 - miss));
    }
  }

  Points take() {
    Points points(used_.size());
    std::ranges::transform(used_, points.begin(), [&](std::size_t index) {
      const Point bin = std::exchange(bins_[index], {});
      return Point{bin.cost / bin.mass, bin.mass};
    });
    used_.clear();
    return points;
  }

 private:
  static constexpr std::size_t kCount = 1024;

  double budget_, scale_;
  std::array<Point, kCount + 1> bins_{};
  std::vector<std::size_t> used_;
};

// For each term that the root needs, the last that is made of it. Zero for the others.
std::vector<Graph::Term> last_uses(const Graph& graph) {
  std::vector<Graph::Term> last(graph.nodes.size());
  last[graph.root] = graph.root + 1;
  for (Graph::Term term = graph.root; term > Graph::kFree; --term) {
    const auto& [kind, left, right] = graph.nodes[term];
    if (last[term] == 0 || kind < Graph::Node::Kind::sum) continue;
    for (const Graph::Term part : {left, right}) last[part] = std::max(last[part], term);
  }
  return last;
}

double share_beyond(const Points& within) {
  double share = 1;
  for (const Point& point : within) share -= point.mass;
  return std::clamp(share, 0.0, 1.0);
}

void combine(Graph::Node::Kind kind, const Points& left, const Points& right, Bins& bins) {
  for (const Point& a : left) {
    if (kind == Graph::Node::Kind::sum) {
      bins.add(a.cost, a.mass);
      continue;
    }
    for (const Point& b : right) bins.add(a.cost + b.cost, a.mass * b.mass);
  }
  if (kind != Graph::Node::Kind::sum) return;
  for (const Point& b : right) bins.add(b.cost, b.mass);
}

}  // namespace

double Model::share_over(double budget, const Conditions& conditions) const {
  if (worst(graph_.root) <= budget || best(graph_.root) > budget) return best(graph_.root) > budget ? 1 : 0;
  const std::vector<Graph::Term> last_use = last_uses(graph_);
  std::vector<Points> within(graph_.nodes.size());
  Bins bins(budget);
  for (Graph::Term term = Graph::kFree; term <= graph_.root; ++term) {
    if (last_use[term] == 0) continue;
    const auto& [kind, left, right] = graph_.nodes[term];
    if (kind == Graph::Node::Kind::step) {
      bins.add_step(cost(graph_.steps[left]), miss_, conditions.cache_miss);
    } else if (kind < Graph::Node::Kind::sum) {
      bins.add(0, kind == Graph::Node::Kind::arm ? conditions.arms[left] : 1);
    } else {
      combine(kind, within[left], within[right], bins);
      for (const Graph::Term part : {left, right}) {
        if (last_use[part] == term) within[part] = Points();
      }
    }
    within[term] = bins.take();
  }
  return share_beyond(within[graph_.root]);
}

double Model::share_over(double budget, const Cost& cost, double cache_miss) const {
  Bins bins(budget);
  bins.add_step(cost, miss_, cache_miss);
  return share_beyond(bins.take());
}

}  // namespace interlock::p4
