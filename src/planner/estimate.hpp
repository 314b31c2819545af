#pragma once

#include <queue>
#include <vector>

#include "planner/monitor.hpp"

namespace interlock::planner {

// How many moves it takes to make a node true from the monitor's state, if no move undid anything and there
// were no constraints: the additive heuristic. It looks only at what the node depends on, and only as far as
// what is true.
class Estimate {
 public:
  static constexpr std::uint32_t kNever = UINT32_MAX;  // Then it is truly out of reach.

  explicit Estimate(const Monitor& monitor);

  std::uint32_t of(Node node);

  // To be called when the state has changed.
  void forget() { first_batch_ = batch_ + 1; }

 private:
  // A node or a move.
  struct Item {
    std::uint32_t batch = 0;
    std::uint32_t cost = 0;
    std::int32_t missing = 0;  // How many more of its inputs it waits for.
    std::uint32_t users = kNone;
  };
  struct Use {
    std::uint32_t user;
    std::uint32_t next;
  };
  using Entry = std::pair<std::uint32_t, std::uint32_t>;

  void meet(std::uint32_t item);
  void depend(std::uint32_t user, std::uint32_t item);
  void depend_on_false(std::uint32_t user, std::span<const Node> nodes);
  void explore(std::uint32_t item);
  void explore_atom(Node atom);
  void finish(std::uint32_t item, std::uint32_t cost);

  const Monitor& monitor_;
  std::uint32_t first_gate_;
  std::uint32_t first_move_;
  std::vector<Item> items_;
  std::vector<Use> uses_;
  std::vector<std::uint32_t> unexplored_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> finished_;
  std::uint32_t batch_ = 0;
  std::uint32_t first_batch_ = 1;  // Items of this batch and later ones are about the present state.
};

}  // namespace interlock::planner
