#pragma once

#include "service/fastmap/layers.hpp"
#include "service/instance.hpp"
#include "tree/cursor.hpp"

// A nano service's plan as operational data, which conditions and people read. Its holder is the instance's
// own node, or the node that ncs:plan-location names.

namespace interlock::service {

void publish_plan(const Instance& instance, tree::Node& holder);

// The same where only one component has changed.
void publish_component(const Instance& instance, const Component& component, tree::Node& holder);

// The path of the holder. An entry of a list has the keys that predicates give, or else the instance's.
std::string locate_plan(const xpath::Expression& location, const tree::Cursor& service);

// Publishes at Instance::plan_at. An entry that was made for the plan goes with it.
void publish_elsewhere(const Instance& instance, Layers& layers);

}  // namespace interlock::service
