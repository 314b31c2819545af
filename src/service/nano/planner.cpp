#include "service/nano/planner.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "service/package/package.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Cursor;
using Verdict = Move::Kind;

tree::Context context_at(const Cursor& node, const tree::Variables& variables) {
  return {node, node, node.top(), &variables};
}

}  // namespace

const StateOutline& outline_of(const Behaviour& behaviour, const Component& component, std::size_t state) {
  static const StateOutline bare;
  const auto type = behaviour.component_types.find(component.type);
  if (type == behaviour.component_types.end()) return bare;
  const auto found = std::ranges::find(type->second, component.states[state].name, &StateOutline::name);
  return found == type->second.end() ? bare : *found;
}

Planner::Planner(const Behaviour& behaviour, const Instance& instance, Cursor service)
    : behaviour_(behaviour), instance_(instance), service_(std::move(service)) {
  const Cursor top = service_.top();
  const Cursor holder =
      instance.plan_at.empty() ? service_ : top.at(parse_route(top.node(), instance.plan_at));
  if (holder && holder.shape().find("plan") != nullptr) holder.children(holder.shape()["plan"], plan_);
}

tree::Variables Planner::variables_of(const Texts& own) const {
  tree::Variables variables = {{"SERVICE", tree::Nodes{service_}}, {"ZOMBIE", tree::Nodes{service_}}};
  variables.emplace_back("PLAN", plan_);
  variables.insert(variables.end(), instance_.opaque.begin(), instance_.opaque.end());
  variables.insert(variables.end(), own.begin(), own.end());
  return variables;
}

bool Planner::holds(const Gate& gate, const tree::Variables& variables) const {
  const auto part_holds = [&](const Gate& part) { return holds(part, variables); };
  if (!gate.monitor)
    return gate.any ? std::ranges::any_of(gate.parts, part_holds)
                    : std::ranges::all_of(gate.parts, part_holds);
  const tree::Nodes nodes = select(*gate.monitor, context_at(service_, variables));
  if (gate.on_delete) return nodes.empty();
  return std::ranges::any_of(nodes, [&](const Cursor& node) {
    return !gate.trigger || to_boolean(evaluate(*gate.trigger, context_at(node, variables)));
  });
}

void Planner::grow(const Branch& branch, const Cursor& context, const Texts& variables,
                   std::vector<Wanted>& wanted) const {
  const tree::Variables outer = variables_of(variables);
  if (!holds(branch.gate, outer)) return;
  for (const Cursor& node :
       branch.foreach ? select(*branch.foreach, context_at(context, outer)) : tree::Nodes{context}) {
    tree::Variables known = outer;
    const auto value = [&](const xpath::Expression& expression) {
      return evaluate(expression, context_at(node, known));
    };
    if (branch.when && !to_boolean(value(*branch.when))) continue;
    Texts own = variables;
    for (const Branch::Variable& variable : branch.variables) {
      if (variable.when && !to_boolean(value(*variable.when))) continue;
      own[variable.name] = to_string(value(variable.value));
      known.emplace_back(variable.name, own[variable.name]);
    }
    if (branch.name) wanted.push_back({branch.type, to_string(value(*branch.name)), own});
    for (const Branch& old : branch.deprecated) grow(old, node, own, wanted.back().deprecated);
    for (const Branch& child : branch.children) grow(child, node, own, wanted);
  }
}

std::vector<Wanted> Planner::synthesize() const {
  std::vector<Wanted> wanted;
  if (!instance_.zombie.empty() || !instance_.deployed) return wanted;
  grow(behaviour_.root, service_, {}, wanted);
  std::set<std::pair<std::string, std::string>> named;
  std::erase_if(
      wanted, [&](const Wanted& component) { return !named.emplace(component.type, component.name).second; });
  if (std::ranges::count(wanted, kSelf, &Wanted::type) == 0) wanted.push_back({std::string(kSelf), "self"});
  std::ranges::stable_partition(wanted, [](const Wanted& component) { return component.type == kSelf; });
  return wanted;
}

bool Planner::others_ready() const {
  return std::ranges::all_of(instance_.components, [](const Component& other) {
    const bool acting =
        std::ranges::any_of(other.states, [](const PlanState& state) { return !state.action.empty(); });
    return other.type == kSelf || (!other.back_track && other.states.back().reached && !acting);
  });
}

// Whether a component that is being replaced still stands whole, and so carries the service meanwhile.
bool Planner::is_carried_over() const {
  return std::ranges::any_of(instance_.components, [](const Component& other) {
    return other.back_track && other.goal.empty() && other.states.back().reached;
  });
}

Move Planner::backwards(const Component& component, bool wanted) const {
  const std::size_t reached = component.reached();
  if (reached == 0) {
    // Were it dropped sooner, a delete action that failed could be retried on the instance's successor.
    const auto acting =
        std::ranges::find_if(component.states, [](const PlanState& state) { return !state.action.empty(); });
    if (acting == component.states.end()) return {Verdict::drop};
    return {Verdict::awaits_action, static_cast<std::size_t>(acting - component.states.begin())};
  }
  if (component.type == kSelf && reached == 1 && !wanted && instance_.components.size() > 1)
    return {Verdict::awaits_others};
  const bool open =
      holds(outline_of(behaviour_, component, reached - 1).remove.gate, variables_of(component.variables));
  return {open ? Verdict::leave : Verdict::awaits_condition, reached - 1};
}

Move Planner::forwards(const Component& component) const {
  const std::size_t reached = component.reached();
  const bool done = reached == component.states.size();
  if (component.type == kSelf && reached + 1 >= component.states.size() && !others_ready()) {
    if (done && is_carried_over()) return {};
    return {done ? Verdict::unready : Verdict::awaits_others, component.states.size() - 1};
  }
  if (done) return {};
  const bool open =
      holds(outline_of(behaviour_, component, reached).create.gate, variables_of(component.variables));
  return {open ? Verdict::enter : Verdict::awaits_condition, reached};
}

Move Planner::next(const Component& component, bool wanted) const {
  const std::size_t reached = component.reached();
  if (!wanted && (!component.back_track || !component.goal.empty()))
    return {Verdict::turn_back, component.states.size()};
  if (wanted) {
    const tree::Variables variables = variables_of(component.variables);
    std::size_t sound = 0;
    while (sound < reached && holds(outline_of(behaviour_, component, sound).create.gate, variables)) ++sound;
    if (sound < reached && component.goal != component.states[sound].name) return {Verdict::turn_back, sound};
    if (sound == reached && component.back_track) return {Verdict::turn_forward};
  }
  for (std::size_t i = 0; i < component.states.size(); ++i) {
    if (component.states[i].action.empty()) continue;
    const StateOutline& outline = outline_of(behaviour_, component, i);
    if (i < reached ? outline.create.sync && !component.back_track : outline.remove.sync)
      return {Verdict::awaits_action, i};
  }
  return component.back_track ? backwards(component, wanted) : forwards(component);
}

bool Planner::can_move() const {
  const std::vector<Wanted> wanted = synthesize();
  const auto asked = index_of(wanted);
  const auto present = index_of(instance_.components);
  const auto is_new = [&](const Wanted& one) {
    const auto found = present.find({one.type, one.name});
    return found == present.end() || instance_.components[found->second].variables != one.variables;
  };
  return std::ranges::any_of(wanted, is_new) ||
         std::ranges::any_of(instance_.components, [&](const Component& component) {
           return next(component, asked.contains({component.type, component.name})).moves();
         });
}

void Planner::describe(const Gate& gate, const tree::Variables& variables, Json& conditions) const {
  for (const Gate& part : gate.parts) describe(part, variables, conditions);
  if (!gate.monitor) return;
  tree::Reads& reads = *service_.reads();
  reads.values.emplace();
  const bool met = holds(gate, variables);
  conditions.push_back({{"monitor", gate.monitor->text},
                        {"where", gate.monitor->where},
                        {"holds", met},
                        {"values", *reads.values}});
  if (gate.trigger) conditions.back()["trigger"] = gate.trigger->text;
  reads.values.reset();
}

Json Planner::explain() const {
  const auto wanted = index_of(synthesize());
  Json waits = Json::array();
  for (const Component& component : instance_.components) {
    const Move move = next(component, wanted.contains({component.type, component.name}));
    if (move.kind == Verdict::none) continue;
    const PlanState& state = component.states[std::min(move.state, component.states.size() - 1)];
    Json wait = {{"component", component.name},
                 {"type", local_name(component.type)},
                 {"state", local_name(state.name)},
                 {"back_track", component.back_track},
                 {"on", move.moves() ? "stage" : "components"}};
    if (move.kind == Verdict::awaits_action) wait.update({{"on", "post-action"}, {"action", state.action}});
    if (move.kind == Verdict::awaits_condition) {
      const StateOutline& outline = outline_of(behaviour_, component, move.state);
      wait.update({{"on", "pre-condition"}, {"variables", component.variables}});
      describe((component.back_track ? outline.remove : outline.create).gate,
               variables_of(component.variables), wait["conditions"]);
    }
    waits.push_back(std::move(wait));
  }
  return waits;
}

bool set_action_status(Instance& instance, const std::string& id, std::string_view outcome) {
  for (Component& component : instance.components) {
    for (PlanState& state : component.states) {
      if (state.action != id) continue;
      state.action_status =
          outcome == "failed" ? "failed" : fmt::format("{}-{}", state.reached ? "create" : "delete", outcome);
      if (outcome == "reached") state.action.clear();
      return true;
    }
  }
  return false;
}

}  // namespace interlock::service
