#include "service/work.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "service/deployment.hpp"
#include "service/kickers.hpp"
#include "service/nano/plan_data.hpp"
#include "service/nano/planner.hpp"
#include "service/owners.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

constexpr int kMaxStackDepth = 64;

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

void find_secrets(const Node& node, Route& route, std::vector<Route>& found) {
  node.children.each([&](const Node& child) {
    const bool bare =
        child.shape->definition->secret && !child.value.empty() && !yang::is_reference(child.value);
    if (!bare && child.children.empty()) return;
    route.push_back(child.stem());
    if (bare) found.push_back(route);
    find_secrets(child, route, found);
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

void Work::refuse(const Clash& clash, const std::string& who) const { refuse_clash(state, clash, who); }

void Work::conceal(Edit& edit) const {
  Route route;
  std::vector<Route> secrets;
  find_secrets(edit.writes, route, secrets);
  for (Route& secret : secrets) {
    erase(edit.writes, secret);
    secret.back().value = outside.conceal(secret.back().value);
    open(edit.writes, secret);
  }
}

void Work::change(Edit& edit, const std::string& who) {
  conceal(edit);
  if (const Node* devices = edit.writes.child("tailf-ncs:devices")) {
    for (const Node* device : devices->entries((*devices->shape)["device"])) visited.insert(device->value);
  }
  for (const Removal& removal : edit.removals) {
    if (removal.route.size() > 2 && removal.route[2].shape->mount) visited.insert(removal.route[1].value);
  }
  try {
    state.layers.change(edit);
  } catch (const Clash& clash) {
    refuse(clash, who);
  }
}

void Work::edit(Edit edit) {
  const Node before = state.layers.data;
  conceal(edit);
  last_edit = edit;
  divert_to_zombies(edit);
  change(edit, "the edit");
  Edit pruning(*before.shape);
  do {
    pruning.removals.clear();
    for (Route& route : state.catalog->validator().stale(before, view())) pruning.remove(std::move(route));
    change(pruning, "the edit, which makes its `when` false,");
  } while (!pruning.empty());
}

// A zombie's delete pre-conditions may wait for operational data, so it still takes that.
void Work::divert_to_zombies(Edit& edit) {
  std::erase_if(edit.removals, [&](const Removal& removal) { return delete_from_zombie(removal.route); });
  const Node writes = edit.writes;
  find_instances(nullptr, &writes, [&](const Route& route) {
    if (find(state.layers.data, route) != nullptr || !leads_only_to_state(*find(writes, route))) return;
    const std::string path = to_path(route);
    if (state.instances.get(path).empty()) return;
    alter(path, [&](Instance& instance) {
      Node data = data_with(state, route, instance);
      merge(open(data, route), *find(writes, route));
      instance.zombie = to_json(*find(data, route));
    });
    erase(edit.writes, route);
    woken.insert(path);
  });
}

bool Work::delete_from_zombie(const Route& route) {
  if (!is_in_zombie(state, route)) return false;
  const Route above = service_above(route);
  alter(to_path(above), [&](Instance& instance) {
    Node data = data_with(state, above, instance);
    erase(data, route);
    instance.zombie = to_json(open(data, above));
  });
  woken.insert(to_path(above));
  return true;
}

void Work::watch(const std::string& path) {
  try {
    if (can_move(path)) woken.insert(path);
  } catch (const Error&) {
    woken.insert(path);  // Its own stage will record why.
  }
}

void Work::order(const std::string& path, Order order) {
  Route route = instance_route(state, path);
  const std::string name = to_path(route);
  orders_[name] = {std::move(route), std::move(order)};
}

bool Work::can_move(const std::string& path) {
  std::vector<tree::Mark>& watched = watches[path] = {};
  if (state.instances.get(path).empty()) return false;
  const Instance instance = Instance::from_text(state.instances.get(path));
  const Route route = parse_route(state.layers.data, path);
  const Behaviour* behaviour = state.catalog->behaviour(route.back().shape->servicepoint);
  if (behaviour == nullptr || !instance.deployed) return false;
  tree::Reads seen;
  const bool moves =
      Planner(*behaviour, instance, tree::Cursor(data_with(state, route, instance), &seen).at(route))
          .can_move();
  seen.tidy();
  watched = seen.marks;
  reads.marks.insert(reads.marks.end(), watched.begin(), watched.end());
  return moves;
}

void Work::wake(const std::string& path) {
  if (can_move(path)) order(path, {});
}

void Work::alter(const std::string& path, const std::function<void(Instance&)>& change) {
  if (state.instances.get(path).empty()) return;
  Instance instance = Instance::from_text(state.instances.get(path));
  change(instance);
  const Route route = parse_route(state.layers.data, path);
  if (!instance.plan_at.empty()) {
    publish_elsewhere(instance, state.layers);
  } else if (find(state.layers.data, route) != nullptr && !instance.components.empty()) {
    publish_plan(instance, open(state.layers.data, route));
  }
  state.instances.set(path, instance.to_text());
}

void Work::record_failure(const std::string& path, const std::string& error) {
  alter(path, [&](Instance& instance) { instance.error = error; });
  try {
    can_move(path);
  } catch (const Error&) {
    watches.erase(path);  // Its conditions are what fails, so it keeps those that it had.
  }
}

// A round releases all its instances before it runs any, so that they can change what they share together.
// What they write to other services makes the next round.
void Work::deploy_all() {
  Node seen = start_.layers.data;
  for (int depth = 0; depth < kMaxStackDepth; ++depth) {
    find_instances(&seen, &state.layers.data,
                   [&](const Route& route) { orders_.try_emplace(to_path(route), route, Order()); });
    if (orders_.empty()) return;
    std::vector<Deployment> round;
    round.reserve(orders_.size());
    for (auto& [path, asked] : std::exchange(orders_, {}))
      round.emplace_back(*this, path, std::move(asked.first), std::move(asked.second), seen);
    seen = state.layers.data;
    for (Deployment& deployment : round) deployment.modify("pre-modification");
    Node memory = state.layers.data;
    for (Deployment& deployment : round) deployment.release(memory);
    for (Deployment& deployment : round) deployment.deploy(memory);
    for (Deployment& deployment : round) {
      deployment.modify("post-modification");
      deployment.store();
      deployed_.push_back(deployment.path());
      if (deployment.is_nano()) planned_.insert(deployment.path());
      for (Route& route : deployment.to_deploy_too())
        orders_[to_path(route)] = {route, {.deploy = true, .deep = true}};
    }
  }
  reject("services still write each other's input after {} rounds, the last of them {}", kMaxStackDepth,
         deployed_.back());
}

// Throws what is wrong with the request itself, if that is `fault` or none is given.
void Work::blame_input(const Node& edited, std::string_view fault) const {
  try {
    state.catalog->validator().check(start_.layers.data, tree::Cursor(edited));
  } catch (const Error& error) {
    if (fault.empty() || fault == error.what())
      fail(error.kind(), "{}{}{}", source, source.empty() ? "" : ": ", error.what());
  }
}

void Work::finish() {
  const Node edited = state.layers.data;
  try {
    deploy_all();
  } catch (const std::exception&) {
    blame_input(edited, "");  // Bad input is the better explanation.
    throw;
  }
  try {
    state.catalog->validator().check(start_.layers.data, view());
  } catch (const Error& error) {
    blame_input(edited, error.what());
    if (deployed_.empty()) throw;
    fail(error.kind(), "with the output of {}: {}", list_some(deployed_), error.what());
  }
  for (const std::string& path : planned_) {
    if (can_move(path)) woken.insert(path);
  }
  for (const QueuedAction& action : data_kicks(*state.catalog, start_.layers.data, state.layers.data))
    enqueue(action);
  reads.tidy();
}

}  // namespace interlock::service
