#include "service/nano/plan_run.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "service/nano/plan_data.hpp"
#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

constexpr int kMaxPasses = 200;

// Gives the component the states that its package has now. Those after a new one must be reached again.
void follow_outline(Component& component, const std::vector<StateOutline>& outline) {
  std::vector<PlanState> states;
  for (const StateOutline& wanted : outline) {
    const auto old = std::ranges::find(component.states, wanted.name, &PlanState::name);
    const bool follows = states.empty() || states.back().reached;
    states.push_back(old == component.states.end() ? PlanState{wanted.name} : *old);
    states.back().reached &= follows;
  }
  component.states = std::move(states);
}

Texts variables_for_callback(const Component& component) {
  Texts variables = component.variables;
  variables.emplace("COMPONENT", component.name);
  return variables;
}

// Says which of the component and the state that force-back-track names is not there.
[[noreturn]] void reject_target(const std::string& path, const Instance& instance, const Order& order) {
  std::set<std::string_view> components;
  std::set<std::string_view> states;
  for (const Component& component : instance.components) {
    components.insert(component.name);
    if (!order.component.empty() && component.name != order.component) continue;
    for (const PlanState& state : component.states) states.insert(local_name(state.name));
  }
  if (components.empty()) reject("{} has no plan", path);
  if (states.empty()) reject("{} has no component {}, only {}", path, order.component, list_some(components));
  reject("{} has no state {} there, only {}", path, order.state, list_some(states));
}

}  // namespace

PlanRun::PlanRun(Deployment& deployment, const tree::Node& memory)
    : deployment_(deployment),
      work_(deployment.work_),
      instance_(deployment.instance_),
      behaviour_(*deployment.behaviour_),
      memory_(memory),
      seen_(deployment.with_input(memory)),
      blank_(deployment.with_input(work_.state.layers.data)),
      holder_(instance_.plan_at.empty() ? deployment.route_ : parse_route(seen_, instance_.plan_at)) {}

Planner PlanRun::planner() {
  return {behaviour_, instance_, tree::Cursor(seen_, &work_.reads).at(deployment_.route_)};
}

void PlanRun::prepare() {
  if (deployment_.deleted_) instance_.zombie = "{}";
  for (Component& component : instance_.components) {
    const auto outline = behaviour_.component_types.find(component.type);
    if (outline != behaviour_.component_types.end() && !component.back_track && !deployment_.deleted_)
      follow_outline(component, outline->second);
    for (PlanState& state : component.states) {
      if (!instance_.deployed) forget_action(state);
      if (!deployment_.order_.deploy || state.action_status != "failed") continue;
      QueuedAction action = QueuedAction::from_text(work_.state.queue.get(state.action));
      action.error.clear();
      work_.state.queue.set(state.action, action.to_text());
      state.action_status = state.reached ? "create-init" : "delete-init";
    }
  }
  if (!instance_.deployed) instance_.components.clear();
  if (deployment_.order_.force_back_track) force_back_track();
}

void PlanRun::force_back_track() {
  const Order& order = deployment_.order_;
  bool found = false;
  for (Component& component : instance_.components) {
    const auto kept = std::ranges::find(component.states, local_name(order.state),
                                        [](const PlanState& state) { return local_name(state.name); });
    if ((!order.component.empty() && component.name != order.component) ||
        (!order.state.empty() && kept == component.states.end()))
      continue;
    found = true;
    for (auto state = order.state.empty() ? component.states.begin() : kept + 1;
         state != component.states.end(); ++state) {
      forget_action(*state);
      *state = {state->name};
    }
  }
  if (!found) reject_target(deployment_.path_, instance_, order);
}

// One that has begun to backtrack goes on with that.
void PlanRun::drop_deprecated(const std::vector<Wanted>& wanted) {
  std::set<ComponentName> deprecated;
  for (const Wanted& one : wanted) {
    for (const Wanted& old : one.deprecated) deprecated.emplace(old.type, old.name);
  }
  for (const Wanted& one : wanted) deprecated.erase({one.type, one.name});
  const auto goes = [&](const Component& component) {
    return !component.back_track && deprecated.contains({component.type, component.name});
  };
  for (Component& component : instance_.components) {
    if (!goes(component)) continue;
    for (PlanState& state : component.states) forget_action(state);
  }
  std::erase_if(instance_.components, goes);
}

// Returns whether the plan changed.
bool PlanRun::admit(const std::vector<Wanted>& wanted) {
  drop_deprecated(wanted);
  bool changed = false;
  auto& components = instance_.components;
  const auto present = index_of(components);
  for (const Wanted& one : wanted) {
    const auto found = present.find({one.type, one.name});
    if (found != present.end() && components[found->second].variables == one.variables) continue;
    Component& component = found != present.end() ? components[found->second]
                                                  : components.emplace_back(Component{one.type, one.name});
    follow_outline(component, behaviour_.component_types.find(one.type)->second);
    component.variables = one.variables;
    rendered_.erase({one.type, one.name});
    changed = true;
  }
  std::ranges::stable_partition(components,
                                [](const Component& component) { return component.type == kSelf; });
  return changed;
}

bool PlanRun::advance(std::size_t index, bool wanted) {
  Component& component = instance_.components[index];
  const ComponentName name = {component.type, component.name};
  for (int moves = 0; moves < kMaxPasses; ++moves) {
    publish_component(instance_, component, open(seen_, holder_));
    const Move move = planner().next(component, wanted);
    // A component that backtracks keeps what it wrote, since what it was made from may be gone.
    if (!component.back_track && move.kind != Move::Kind::turn_back && rendered_.insert(name).second) {
      for (std::size_t state = 0; state < component.reached(); ++state) render(component, state);
      continue;
    }
    if (!move.moves() || paused_.contains(name)) return moves > 0;
    if (move.kind == Move::Kind::drop) {
      instance_.components.erase(instance_.components.begin() + static_cast<std::ptrdiff_t>(index));
      return true;
    }
    if (move.kind == Move::Kind::enter) {
      enter(component, move.state);
    } else if (move.kind == Move::Kind::leave) {
      leave(component, move.state);
    } else if (move.kind == Move::Kind::unready) {
      component.states.back().reached = false;
    } else {
      component.back_track = move.kind == Move::Kind::turn_back;
      component.goal = component.back_track && move.state < component.states.size()
                           ? component.states[move.state].name
                           : "";
    }
  }
  return true;
}

const Callback* PlanRun::callback(std::string_view kind, const Component& component, const PlanState& state,
                                  std::string& name) const {
  for (const std::string_view type : {std::string_view(component.type), std::string_view("*")}) {
    name = callback_name(kind, deployment_.servicepoint_, type, state.name);
    if (const Callback* found = work_.state.catalog->callback(name)) return found;
  }
  reject(
      "{}: no template or callback is registered to {} the state {} of {}, and neither Java nor NSO's Python "
      "is run",
      deployment_.path_, kind, local_name(state.name), local_name(component.type));
}

void PlanRun::render(Component& component, std::size_t state) {
  component.states[state].output.clear();
  if (!outline_of(behaviour_, component, state).create.callback) return;
  std::string name;
  const Callback* found = callback("create", component, component.states[state], name);
  const Edit output = deployment_.run(*found, name, blank_, variables_for_callback(component), &memory_);
  output.apply_to(blank_, memory_);
  output.apply_to(seen_, memory_);
  component.states[state].output = output.to_text();
}

void PlanRun::enter(Component& component, std::size_t state) {
  const Passage& passage = outline_of(behaviour_, component, state).create;
  PlanState& entered = component.states[state];
  entered.reached = true;
  entered.when = format_time(work_.outside.now);
  render(component, state);
  if (!entered.action_status.starts_with("create")) queue_action(component, entered, passage);
  if (passage.force_commit) paused_.emplace(component.type, component.name);
}

void PlanRun::leave(Component& component, std::size_t state) {
  const Passage& passage = outline_of(behaviour_, component, state).remove;
  PlanState& left = component.states[state];
  left.reached = false;
  left.when.clear();
  left.output.clear();
  queue_action(component, left, passage);
  if (passage.force_commit) paused_.emplace(component.type, component.name);
  if (!passage.callback) return;
  std::string name;
  const Callback* found = callback("delete", component, left, name);
  Edit edit = deployment_.run(*found, name, seen_, variables_for_callback(component), nullptr);
  work_.change(edit, deployment_.path_);
}

// An action that has yet to run stays queued, and the instance's later ones wait for it.
void PlanRun::forget_action(PlanState& state) {
  if (state.action_status == "failed") work_.state.queue.set(state.action, "");
  state.action.clear();
  state.action_status.clear();
}

void PlanRun::queue_action(const Component& component, PlanState& state, const Passage& passage) {
  forget_action(state);
  if (!passage.action_node) return;
  const tree::Cursor service = tree::Cursor(seen_, &work_.reads).at(deployment_.route_);
  tree::Variables variables = {{"SERVICE", tree::Nodes{service}}, {"ZOMBIE", tree::Nodes{service}}};
  variables.insert(variables.end(), instance_.opaque.begin(), instance_.opaque.end());
  variables.insert(variables.end(), component.variables.begin(), component.variables.end());
  const tree::Nodes nodes = tree::select(*passage.action_node, {service, service, service.top(), &variables});
  if (nodes.empty())
    reject("{}: the post-action-node {} selects nothing", passage.action_node->where,
           passage.action_node->text);
  Json data = with_defaults(service);
  data.erase("plan");
  const Json input = {{"service", deployment_.path_},     {"data", data},
                      {"component", component.name},      {"state", local_name(state.name)},
                      {"variables", component.variables}, {"opaque", instance_.opaque}};
  state.action = work_.enqueue({.action = passage.action,
                                .node = nodes[0].path(),
                                .service = deployment_.path_,
                                .input = to_text(input),
                                .result = passage.result});
  state.action_status = state.reached ? "create-init" : "delete-init";
}

Edit PlanRun::run() {
  prepare();
  const bool postponed = behaviour_.converge_later && deployment_.operation_ == "create";
  auto& components = instance_.components;
  bool moved = instance_.deployed;
  for (std::size_t passes = 0, most = 0; moved; ++passes) {
    if (passes == 1) most = 2 * components.size();  // Each may wait for the next.
    if (passes == kMaxPasses + most)
      reject("{}: its plan never comes to rest; do its states undo each other's pre-conditions?",
             deployment_.path_);
    publish_plan(instance_, open(seen_, holder_));
    const std::vector<Wanted> wanted = planner().synthesize();
    const auto asked = index_of(wanted);
    moved = admit(wanted) && !postponed;
    const auto is_wanted = [&](const Component& component) {
      return asked.contains({component.type, component.name});
    };
    // All turn before any goes back, since a delete pre-condition may ask which still go forward.
    for (Component& component : components) component.back_track |= !is_wanted(component);
    publish_plan(instance_, open(seen_, holder_));
    for (std::size_t i = 0; i < components.size() && !postponed; ++i)
      moved |= advance(i, is_wanted(components[i]));
  }
  Edit output(*memory_.shape);
  for (const bool leaving : {true, false}) {
    for (const Component& component : components) {
      if (component.back_track != leaving) continue;
      for (const PlanState& state : std::span(component.states).first(component.reached()))
        output.add(Edit::from_text(state.output, memory_));
    }
  }
  return output;
}

}  // namespace interlock::service
