#pragma once

#include <array>
#include <queue>
#include <unordered_set>
#include <vector>

#include "planner/estimate.hpp"
#include "planner/state_set.hpp"

namespace interlock::planner {

// The complete search, over the states that keep the constraints. It can be run a little at a time.
class Search {
 public:
  enum class Order {
    breadth_first,  // Finds a shortest plan.
    best_first,     // By the estimate and by novelty, in turn.
  };
  enum class Outcome { found, exhausted, paused };

  Search(const Problem& problem, Deadline& deadline, Order order);

  // It stays paused for good once it has filled its share of memory.
  Outcome run(std::uint64_t work);

  Sequence plan() const;

  // Of an exhausted search: the goals, and the constraints that stopped some move.
  Refutation refutation() const;

 private:
  struct Arrival {
    std::uint32_t from;
    Move move;
    bool expanded = false;
  };
  using Entry = std::pair<std::uint64_t, std::uint32_t>;
  using Queue = std::priority_queue<Entry, std::vector<Entry>, std::greater<>>;

  std::uint32_t next_state();
  void expand(std::uint32_t state);
  void enqueue(Move move, std::uint64_t estimate);

  Monitor monitor_;
  Estimate estimate_;
  Order order_;
  StateSet states_;
  std::vector<Arrival> arrivals_;
  std::array<Queue, 2> queues_;
  std::unordered_set<std::uint64_t> seen_;  // Facts, each with a number of unmet goals.
  std::vector<bool> blocked_;               // By requirement.
  std::vector<Fact> facts_;
  std::uint32_t turn_ = 0;
  std::uint32_t goal_state_ = kNone;
};

}  // namespace interlock::planner
