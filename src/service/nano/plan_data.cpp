#include "service/nano/plan_data.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "service/nano/outline.hpp"
#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;

void set_leaf(Node& parent, std::string_view name, std::string_view value,
              tree::Form form = tree::Form::text) {
  if (value.empty() && form != tree::Form::empty) return;
  parent.put({.shape = &(*parent.shape)[name],
              .value = std::string(value),
              .forms = static_cast<std::uint32_t>(form)});
}

void put_component(const Instance& instance, const Component& component, Node& plan) {
  Node entry = {.shape = &(*plan.shape)["component"], .value = component.type + '\0' + component.name};
  set_leaf(entry, "back-track", component.back_track ? "true" : "false", tree::Form::boolean);
  set_leaf(entry, "goal", component.goal);
  double rank = 0;
  for (const PlanState& state : component.states) {
    Node& step = entry.open({.shape = &(*entry.shape)["state"], .value = state.name, .rank = ++rank});
    set_leaf(step, "status", instance.status(component, state));
    set_leaf(step, "when", state.when);
    set_leaf(step, "post-action-status", state.action_status);
  }
  plan.put(entry);
}

std::string key_for(const tree::Shape& key, const xpath::Step& step, xpath::Expression location,
                    const tree::Cursor& service) {
  for (const xpath::Term& predicate : step.predicates) {
    if (predicate.kind != xpath::Term::Kind::equal || predicate.operands[0].steps.empty() ||
        predicate.operands[0].steps.back().name != key.name)
      continue;
    location.term = predicate.operands[1];
    return tree::to_string(tree::evaluate(location, {service, service, service.top()}));
  }
  if (key.order >= service.shape().keys)
    reject("{}: the plan-location gives no value for the key {}", location.where, key.name);
  return std::string(service.node().key_value(key.order));
}

}  // namespace

void publish_plan(const Instance& instance, Node& holder) {
  Node plan = {.shape = &(*holder.shape)["plan"]};
  for (const Component& component : instance.components) put_component(instance, component, plan);
  if (instance.failed()) set_leaf(plan, "failed", "", tree::Form::empty);
  holder.put(plan);
  if (plan.hollow()) holder.erase(plan);
}

void publish_component(const Instance& instance, const Component& component, Node& holder) {
  put_component(instance, component, holder.open({.shape = &(*holder.shape)["plan"]}));
}

std::string locate_plan(const xpath::Expression& location, const tree::Cursor& service) {
  const xpath::Step& last = location.term.steps.back();
  xpath::Expression above = location;
  above.term.steps.pop_back();
  const tree::Nodes parents = tree::select(above, {service, service, service.top()});
  const tree::Shape* shape = parents.size() == 1 ? parents[0].shape().find(last.prefix, last.name) : nullptr;
  if (shape == nullptr || !holds_nano_plan(*shape)) {
    reject("{}: the plan-location {} must lead to one list or container that has `uses ncs:nano-plan-data`",
           location.where, location.text);
  }
  tree::Route route = parents[0].route();
  Node& holder = route.emplace_back(Node{.shape = shape});
  for (const auto& key : std::span(shape->children).first(shape->keys))
    holder.add_key(tree::make_leaf(*key, key_for(*key, last, location, service)));
  return to_path(route);
}

void publish_elsewhere(const Instance& instance, Layers& layers) {
  const tree::Route route = parse_route(layers.data, instance.plan_at);
  if (!tree::Cursor(layers.data).at(std::span(route).first(route.size() - 1))) return;
  Node& holder = open(layers.data, route);
  publish_plan(instance, holder);
  if (!holder.children.empty()) return;
  erase(layers.data, route);
  erase(layers.base, route);
}

}  // namespace interlock::service
