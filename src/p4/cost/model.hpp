#pragma once

#include <vector>

#include "p4/cost/graph.hpp"
#include "p4/cost/target.hpp"

namespace interlock::p4 {

// What the mean depends on. Branches and cache misses are taken to be independent of one another.
struct Conditions {
  std::vector<double> arms;  // The probability of each of Graph::arms.
  double cache_miss = 0;
};

// A graph with a target's prices on it.
class Model {
 public:
  struct Cost {
    double hit = 0;  // Cycles if nothing misses the cache.
    double accesses = 0;
  };

  // Over the paths of a term: their probability, and that times their mean cost and times its variance.
  struct Moments {
    Moments operator+(const Moments& other) const;  // A choice.
    Moments operator*(const Moments& other) const;  // A sequence.
    long double mean() const { return mass > 0 ? first / mass : 0; }

    long double mass = 0, first = 0, spread = 0;
  };

  // Both must outlive it. Throws an `input` error at the first call to an extern that has no price.
  Model(const Graph& graph, const Target& target, const Source& source);

  const Graph& graph() const { return graph_; }
  const Target& target() const { return target_; }
  const Price& price(const Graph::Step& step) const { return prices_[step.work]; }
  const Cost& cost(const Graph::Step& step) const { return costs_[step.work]; }
  double miss_cycles() const { return miss_; }
  double cycles(const Graph::Step& step, double cache_miss) const {
    return cost(step).hit + cost(step).accesses * cache_miss * miss_;
  }

  double best(Graph::Term term) const { return best_[term]; }
  double worst(Graph::Term term) const { return worst_[term]; }

  Moments moments(const Cost& cost, double cache_miss) const;

  // For each term.
  std::vector<Moments> moments(const Conditions& conditions) const;
  double mean(const Conditions& conditions) const { return moments(conditions)[graph_.root].mean(); }

  // For each term, the same over all that a packet does outside it. So `mass` is how often a step runs, and
  // `first` is how much the mean gains with the probability of an arm.
  std::vector<Moments> surroundings(const std::vector<Moments>& inside) const;

  // The steps and arms of the worst path in the order of their first use, each with how often it is used.
  std::vector<std::pair<Graph::Term, double>> worst_path() const;

  // The probability of a cost above `budget`. Costs less than a thousandth of it apart are merged.
  double share_over(double budget, const Conditions& conditions) const;
  double share_over(double budget, const Cost& cost, double cache_miss) const;

 private:
  const Graph& graph_;
  const Target& target_;
  std::vector<Price> prices_;
  std::vector<Cost> costs_;
  double miss_;
  std::vector<double> best_, worst_;
};

}  // namespace interlock::p4
