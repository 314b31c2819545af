#include "service/work.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "service/deployment.hpp"
#include "service/kickers.hpp"
#include "service/lookup.hpp"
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

bool names_missing_device(const tree::Violation& violation) {
  const tree::Rules* rules = violation.route.empty() ? nullptr : violation.route.back().shape->rules.get();
  return rules != nullptr && rules->requires_target &&
         std::string_view(violation.what()).ends_with(rules->target_path) &&
         std::ranges::equal(rules->target.front().term.steps,
                            std::array<std::string, 3>{"devices", "device", "name"}, {}, &xpath::Step::name);
}

}  // namespace

void Work::refuse(const Clash& clash, const std::string& who) const { refuse_clash(state, clash, who); }

void Work::visit(const Edit& edit) {
  if (const Node* devices = edit.writes.child("tailf-ncs:devices")) {
    for (const Node* device : devices->entries((*devices->shape)["device"])) visited.insert(device->value);
  }
  for (const Removal& removal : edit.removals) {
    if (removal.route.size() > 2 && removal.route[2].shape->mount) visited.insert(removal.route[1].value);
  }
}

void Work::change(Edit& edit, const std::string& who) {
  conceal(edit);
  visit(edit);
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
  } catch (const tree::Violation& violation) {
    if (!fault.empty() && fault != violation.what()) return;
    reject("{}{}{}", locate ? locate(violation.route) + ": " : "", violation.what(),
           names_missing_device(violation) ? "; no such device is in the inventory" : "");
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
