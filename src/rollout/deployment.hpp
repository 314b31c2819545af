#pragma once

#include <optional>

#include "client/own_task.hpp"
#include "fabric/routing/tables.hpp"

// The steps of the tasks that put layers on routers and take them off. The caller begins and ends the task.
namespace interlock::rollout {

// What is not given stays as deployed, or takes Addressing's default.
struct AddressChoice {
  std::optional<std::string> select;
  std::optional<std::string> prefix;
  std::optional<std::int64_t> subnet_length;
};

// Locks the routers, checks that the inventory has their links and that they are ready, and takes them
// through a Transition. Returns the `rounds`, the `entries` that changed, each layer's `dscp` and each
// router's `addresses`.
Json deploy(client::OwnTask& task, const fabric::Topology& topology, const fabric::Tables& tables,
            const AddressChoice& choice);

// Takes the fabric off those of the devices that have it, and returns their names as `withdrawn`.
Json withdraw(client::OwnTask& task, const Json& selector);

}  // namespace interlock::rollout
