#pragma once

#include "service/instance.hpp"
#include "service/state.hpp"

// Finding instances, and zombies, in the data.

namespace interlock::service {

// Finds the instances that a tree has, or whose configuration differs between two.
void find_instances(const tree::Node* from, const tree::Node* to,
                    const std::function<void(const tree::Route&)>& visit);

// The route of a live instance or a zombie. Throws a `not_found` error.
tree::Route instance_route(const State& state, const std::string& path);

// The start of a route, down to the innermost service on it. Empty if there is none.
tree::Route service_above(const tree::Route& route);

// Whether the route leads to operational data of a zombie.
bool is_in_zombie(const State& state, const tree::Route& route);

// The data with the instance in it, which for a zombie it otherwise is not.
tree::Node data_with(const State& state, const tree::Route& route, const Instance& instance);

}  // namespace interlock::service
