#include "service/nano/outline.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "service/package/package.hpp"

namespace interlock::service {
namespace {

class OutlineReader {
 public:
  OutlineReader(const Module& module, const std::set<std::string>& identities)
      : module_(module), identities_(identities) {}

  std::vector<const Statement*> all(const Statement& parent, std::string_view keyword) const {
    std::vector<const Statement*> found;
    for (const Statement& child : parent.children) {
      if (is(child, keyword)) found.push_back(&child);
    }
    return found;
  }

  const Statement* first(const Statement& parent, std::string_view keyword) const {
    const auto found = all(parent, keyword);
    return found.empty() ? nullptr : found.front();
  }

  const Statement& required(const Statement& parent, std::string_view keyword) const {
    if (first(parent, keyword) == nullptr)
      reject("{}: {} needs an ncs:{}", module_.where(parent), parent.keyword, keyword);
    return *first(parent, keyword);
  }

  std::optional<xpath::Expression> expression(const Statement* statement) const {
    if (statement == nullptr) return std::nullopt;
    return xpath::Expression(statement->argument, module_.where(*statement), module_.prefixes);
  }

  std::optional<xpath::Expression> location(const Statement& top) const {
    auto path = expression(first(top, "plan-location"));
    if (path && (path->term.steps.empty() || path->term.steps.back().axis != xpath::Axis::child))
      reject("{}: a plan-location is the path of a list or container", path->where);
    return path;
  }

  void read_outline(const Statement& outline, Behaviour& behaviour) const {
    behaviour.component_types[std::string(kSelf)] = {{std::string(kInit)}, {std::string(kReady)}};
    for (const Statement* type : all(outline, "component-type")) {
      std::vector<StateOutline> states;
      for (const Statement* state : all(*type, "state")) {
        states.push_back(
            {identity(*state), passage(first(*state, "create")), passage(first(*state, "delete"))});
      }
      if (states.empty() || states.front().name != kInit || states.back().name != kReady) {
        reject("{}: a component's first state is ncs:init, and its last ncs:ready", module_.where(*type));
      }
      behaviour.component_types[identity(*type)] = std::move(states);
    }
  }

  Branch branch(const Statement& statement, const Behaviour& behaviour) const {
    Branch read = {.gate = gate(first(statement, "pre-condition"))};
    if (is(statement, "create-component") || is(statement, "deprecates-component")) {
      const Statement& type = required(statement, "component-type-ref");
      read.name = expression(&statement);
      read.type = identity(type);
      if (is(statement, "create-component") && !behaviour.component_types.contains(read.type)) {
        reject("{}: the plan outline has no component type {}", module_.where(type), type.argument);
      }
    }
    if (is(statement, "multiplier")) {
      const Statement& foreach = required(statement, "foreach");
      read.foreach = expression(&foreach);
      read.when = expression(first(foreach, "when"));
      add_contents(read, foreach, behaviour);
    }
    add_contents(read, statement, behaviour);
    return read;
  }

 private:
  bool is(const Statement& statement, std::string_view keyword) const {
    return statement.keyword.ends_with(keyword) &&
           module_.qualify(statement.keyword) == fmt::format("tailf-ncs:{}", keyword);
  }

  std::string identity(const Statement& statement) const {
    std::string name = module_.qualify(statement.argument);
    if (!identities_.contains(name))
      reject("{}: there is no identity {}", module_.where(statement), statement.argument);
    return name;
  }

  void add_contents(Branch& parent, const Statement& statement, const Behaviour& behaviour) const {
    for (const Statement& child : statement.children) {
      if (is(child, "variable")) {
        parent.variables.push_back(
            {child.argument, *expression(&required(child, "value-expr")), expression(first(child, "when"))});
      } else if (is(child, "deprecates-component")) {
        if (!parent.name) reject("{}: this belongs in an ncs:create-component", module_.where(child));
        parent.deprecated.push_back(branch(child, behaviour));
      } else if (is(child, "selector") || is(child, "multiplier") || is(child, "create-component")) {
        parent.children.push_back(branch(child, behaviour));
      }
    }
  }

  Gate gate(const Statement* statement) const {
    if (statement == nullptr) return {};
    if (is(*statement, "monitor")) {
      return {expression(statement), expression(first(*statement, "trigger-expr")),
              first(*statement, "trigger-on-delete") != nullptr};
    }
    Gate read = {.any = is(*statement, "any")};
    for (const Statement& child : statement->children) {
      if (is(child, "monitor") || is(child, "all") || is(child, "any") || is(child, "pre-condition"))
        read.parts.push_back(gate(&child));
    }
    return read;
  }

  Passage passage(const Statement* statement) const {
    if (statement == nullptr) return {};
    Passage read = {gate(statement), first(*statement, "nano-callback") != nullptr,
                    first(*statement, "force-commit") != nullptr};
    if (const Statement* node = first(*statement, "post-action-node")) {
      read.action_node = expression(node);
      read.action = required(*node, "action-name").argument;
      if (const auto result = expression(first(*node, "result-expr"))) read.result = result->text;
      read.sync = first(*node, "sync") != nullptr;
    }
    return read;
  }

  const Module& module_;
  const std::set<std::string>& identities_;
};

}  // namespace

bool holds_nano_plan(const tree::Shape& shape) {
  const tree::Shape* plan = shape.find("plan");
  return plan != nullptr && plan->find("component") != nullptr && (*plan)["component"].keys == 2;
}

std::map<std::string, Behaviour> read_behaviours(std::span<const Module* const> modules,
                                                 const std::map<std::string, const tree::Shape*>& services) {
  std::set<std::string> identities;
  std::map<std::string, std::pair<const Module*, const Statement*>> outlines;
  for (const Module* module : modules) {
    for (const Statement& child : module->top.children) {
      if (child.keyword == "identity") identities.insert(module->qualify(child.argument));
      if (module->qualify(child.keyword) == "tailf-ncs:plan-outline")
        outlines[module->qualify(child.argument)] = {module, &child};
    }
  }
  std::map<std::string, Behaviour> behaviours;
  for (const Module* module : modules) {
    const OutlineReader reader(*module, identities);
    for (const Statement* top : reader.all(module->top, "service-behavior-tree")) {
      const std::string servicepoint(local_name(top->argument));
      if (!services.contains(servicepoint))
        reject("{}: no service has the servicepoint {}", module->where(*top), servicepoint);
      const Statement& reference = reader.required(*top, "plan-outline-ref");
      const auto outline = outlines.find(module->qualify(reference.argument));
      if (outline == outlines.end())
        reject("{}: there is no plan outline {}", module->where(reference), reference.argument);
      Behaviour& behaviour = behaviours[servicepoint];
      OutlineReader(*outline->second.first, identities).read_outline(*outline->second.second, behaviour);
      behaviour.root = reader.branch(*top, behaviour);
      behaviour.plan_location = reader.location(*top);
      if (!behaviour.plan_location && !holds_nano_plan(*services.at(servicepoint))) {
        reject("{}: a nano service must have `uses ncs:nano-plan-data`", module->where(*top));
      }
      behaviour.converge_later = reader.first(*top, "converge-on-re-deploy") != nullptr;
    }
  }
  return behaviours;
}

}  // namespace interlock::service
