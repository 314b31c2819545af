#pragma once

#include "fabric/routing/tables.hpp"
#include "rollout/router_state.hpp"

namespace interlock::rollout {

// The way from the tables that routers have to new ones, in rounds. An entry changes only after all the
// entries beyond it on its new path. So a packet follows old entries until it meets a new one, and new ones
// from there: it never loops or finds no route, in whatever order a round's routers change, and also when
// rounds are undone.
//
// The first round gives every router its addresses and the tables that it should have already. A layer that
// is given up is led onto layer 0's paths; by DSCP, a last round then removes it. Routes to a router that the
// new tables leave out stay as they are.
class Transition {
 public:
  // `states` has an item for each router of `topology`. Throws an `input` error if they cannot be brought
  // together.
  Transition(const fabric::Topology& topology, const fabric::Tables& tables, const Addressing& addressing,
             std::vector<RouterState> states);

  // Moves the states on by one round, and returns the routers that it concerns. None after the last.
  std::vector<Id> next_round();

  const std::vector<RouterState>& states() const { return states_; }
  std::size_t changed_entries() const;

 private:
  struct Change {
    Id router;
    Id destination;  // Its number.
    std::uint16_t layer;
    Port port;
  };

  void assign_numbers(const fabric::Topology& topology, const Addressing& addressing);
  void rewire(const fabric::Topology& topology, const fabric::Graph& graph, Id router, Id layers);
  void order_changes(Id layer, Id destination, std::span<const Port> wanted);

  std::vector<RouterState> states_;
  std::vector<Id> router_by_number_;
  std::vector<std::vector<Change>> changes_;  // By round. The first has none.
  Id final_layers_ = 0;
  std::size_t round_ = 0;
};

}  // namespace interlock::rollout
