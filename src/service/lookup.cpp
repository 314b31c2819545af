#include "service/lookup.hpp"

#include "base/error.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

void walk_instances(const Node* from, const Node* to, Route& route,
                    const std::function<void(const Route&)>& visit) {
  each_unshared(from, to, [&](const Node* was, const Node* is) {
    const Node& either = is != nullptr ? *is : *was;
    if (!either.shape->holds_services) return;
    route.push_back(either.stem());
    if (!either.shape->servicepoint.empty() && !same_config(was, is)) visit(route);
    walk_instances(was, is, route, visit);
    route.pop_back();
  });
}

}  // namespace

void find_instances(const Node* from, const Node* to, const std::function<void(const Route&)>& visit) {
  Route route;
  walk_instances(from, to, route, visit);
}

Route instance_route(const State& state, const std::string& path) {
  Route route = parse_route(state.layers.data, path);
  if (route.empty() || route.back().shape->servicepoint.empty()) reject("{} is not a service", path);
  if (find(state.layers.data, route) == nullptr && state.instances.get(to_path(route)).empty()) {
    fail(Error::Kind::not_found, "there is no service {}", path);
  }
  return route;
}

Node data_with(const State& state, const Route& route, const Instance& instance) {
  Node data = state.layers.data;
  if (!instance.zombie.empty())
    read_json(open(data, route), nullptr, instance.zombie, tree::Trust::device, "a zombie");
  return data;
}

Route service_above(const Route& route) {
  Route above = route;
  while (!above.empty() && above.back().shape->servicepoint.empty()) above.pop_back();
  return above;
}

bool is_in_zombie(const State& state, const Route& route) {
  const Route above = service_above(route);
  if (above.empty() || route.back().shape->config || find(state.layers.data, above) != nullptr) return false;
  const Node data = data_with(state, above, Instance::from_text(state.instances.get(to_path(above))));
  return find(data, route) != nullptr;
}

}  // namespace interlock::service
