// Checking a template against the models when it is loaded. It follows render.cpp, with shapes for data.

#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/spelling.hpp"
#include "service/package/catalog.hpp"
#include "tree/compiled.hpp"
#include "tree/path_check.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Shape;
using tree::Shapes;
using Op = Instruction::Kind;

// Those that differ only in their digits are versions, and short ones may be two vendors'.
bool is_misspelling(std::string_view given, std::string_view meant) {
  const auto letters = [](std::string_view xmlns) {
    std::string text(xmlns);
    std::erase_if(text, [](char c) { return c == '.' || (c >= '0' && c <= '9'); });
    return text;
  };
  return letters(given) != letters(meant) &&
         edits_between(lower_case(given), lower_case(meant)) <= std::min<std::size_t>(meant.size() / 8, 2);
}

bool is_choice_of_model(const Instruction& branch) {
  return branch.kind == Op::ned_id || branch.kind == Op::ned_id_match;
}

// Where instructions would write, and what their expressions would start from.
struct Standpoint {
  void move_to(const Shapes& node) {
    context.node = context.current = node;
    unmoved = {};
  }

  const Shape* written;  // Null where no loaded model tells.
  tree::ShapeContext context;
  Shapes unmoved;  // What the context node was before keys moved it.
  const DeviceType* device = nullptr;
  bool for_some_models = false;  // Within <?if-ned-id?>, where it need not fit the model at hand.
};

class TemplateChecker {
 public:
  TemplateChecker(const Template& checked, const Catalog& catalog) : template_(checked), catalog_(catalog) {}

  void check_block(std::span<const Instruction> body, Standpoint at) {
    for (const Instruction& instruction : body) check(instruction, at);
  }

  Template::DeadEnds dead_ends;

 private:
  template <typename Check>
  void on_line_of(const Instruction& instruction, const Check& run) const {
    try {
      run();
    } catch (const Error& error) {
      reject("{}:{}: {}", template_.source, instruction.line, error.what());
    }
  }

  // Returns what its expressions may give.
  static Shapes check_text(const Text& text, const Standpoint& at) {
    Shapes all;
    for (const xpath::Expression& expression : text.expressions) all.add(check_paths(expression, at.context));
    return all;
  }

  static std::optional<Error> fault_in(const Text& text, const Standpoint& at) {
    try {
      check_text(text, at);
      return std::nullopt;
    } catch (const Error& error) {
      return error;
    }
  }

  void check_value(const Instruction& element, Standpoint at) {
    const std::optional<Error> fault = fault_in(element.text, at);
    if (!fault) return;
    at.context.node = at.unmoved;
    if (at.unmoved.known.empty() || fault_in(element.text, at)) throw Error(*fault);
    dead_ends[&element] = fmt::format("{}; a key has moved the context", fault->what());
  }

  void check(const Instruction& instruction, Standpoint& at) {
    tree::ShapeContext& context = at.context;
    if (instruction.kind == Op::element) return check_element(instruction, at);
    if (instruction.kind == Op::ned_id_match)
      on_line_of(instruction, [&] { tree::matches_pattern("", instruction.name); });
    if (is_choice_of_model(instruction)) {
      at.for_some_models = true;  // As are the branches after it.
      context.devices = {};
    }
    if (instruction.kind == Op::set_root) context.root = {{&catalog_.root()}};
    const Shapes given = check_text(instruction.text, at);
    if (instruction.kind == Op::set_root) context.root = given;
    if (instruction.kind == Op::set_context) at.move_to(given);
    if (instruction.kind == Op::save_context) save(instruction.name, context);
    if (instruction.kind == Op::switch_context) {
      if (!saved_.contains(instruction.name))
        on_line_of(instruction, [&] { reject("no context was saved as {}", instruction.name); });
      context = saved_.at(instruction.name);
    }
    Standpoint inside = at;
    if (instruction.kind == Op::foreach) inside.move_to(given);
    check_block(instruction.body, inside);
  }

  // Which of several under one name is switched to depends on the data.
  void save(const std::string& name, const tree::ShapeContext& context) {
    tree::ShapeContext& saved = saved_.try_emplace(name, context).first->second;
    saved.node.add(context.node);
    saved.current.add(context.current);
    saved.root.add(context.root);
  }

  // Versions of a model share a namespace, and one that fits is enough.
  void check_for_devices(const Instruction& element, Standpoint at) {
    std::optional<Error> fault;
    for (const DeviceType& type : catalog_.device_types()) {
      at.written = type.mount.get();
      at.device = &type;
      if (shape_of(element, *at.written) == nullptr && !type.namespaces.contains(element.xmlns)) {
        if (!at.for_some_models) on_line_of(element, [&] { check_namespace(element, *at.written); });
        continue;
      }
      try {
        return check_element(element, at);
      } catch (const Error& error) {
        fault = error;
      }
    }
    if (fault) throw Error(*fault);
    at.written = nullptr;
    check_element(element, at);
  }

  // A namespace that no package has may be that of a model which is loaded later, or never needed.
  void check_namespace(const Instruction& element, const Shape& parent) const {
    const Shape* namesake = parent.find("", element.name);
    if (namesake == nullptr || catalog_.has_namespace(element.xmlns)) return;
    const std::string_view meant = namesake->definition->xmlns;
    const auto used = template_.namespaces.find(meant);
    const bool has_both = used != template_.namespaces.end() && used->second.names.contains(element.name);
    if (!has_both && is_misspelling(element.xmlns, meant)) {
      reject("no package that is loaded has the namespace {}; <{}> is in {}", element.xmlns, element.name,
             meant);
    }
  }

  void check_name_and_value(const Instruction& element, const Shape* shape, const Standpoint& at) const {
    if (shape == nullptr) {
      const bool loaded = at.device != nullptr ? at.device->namespaces.contains(element.xmlns)
                                               : catalog_.has_namespace(element.xmlns);
      if (loaded || !names_namespace(element)) tree::reject_unknown(*at.written, element.name);
      return check_namespace(element, *at.written);
    }
    const std::string& literal = element.text.literals[0];
    if (shape->has_value() && element.text.expressions.empty() && !literal.empty() &&
        !shape->definition->prefixed) {
      tree::make_leaf(*shape, literal);
    }
  }

  void check_element(const Instruction& element, const Standpoint& at) {
    if (at.written != nullptr && at.written->mount && at.device == nullptr)
      return check_for_devices(element, at);
    Standpoint inside = at;
    if (at.written != nullptr) inside.written = shape_of(element, *at.written);
    if (at.written != nullptr && !at.for_some_models)
      on_line_of(element, [&] { check_name_and_value(element, inside.written, at); });
    check_value(element, at);
    const std::vector<const Instruction*> rest = check_keys(element, inside);
    for (const auto& [name, text] : element.placing) check_text(text, inside);
    for (const Instruction* child : rest) check(*child, inside);
  }

  // Moves the context as the keys of an entry would, and returns the rest of its body.
  std::vector<const Instruction*> check_keys(const Instruction& element, Standpoint& inside) {
    std::vector<const Instruction*> rest;
    rest.reserve(element.body.size());
    for (const Instruction& child : element.body) rest.push_back(&child);
    Shapes& node = inside.context.node;
    node.open |= inside.written == nullptr;
    for (std::size_t i = 0; inside.written != nullptr && i < inside.written->keys; ++i) {
      const auto found = std::ranges::find_if(rest, [&](const Instruction* child) {
        return child->kind == Op::element && child->name == inside.written->children[i]->name;
      });
      if (found == rest.end()) {
        node.open = true;  // A choice gives it.
        break;
      }
      const Text& text = (*found)->text;
      const auto first = std::stable_partition(
          rest.begin(), found, [](const Instruction* child) { return child->kind < Op::set; });
      for (auto early = first; early <= found; ++early) check(**early, inside);
      rest.erase(first, found + 1);
      const Shapes parents = check_text(text, inside).parents();
      if (text.is_one_expression() && !parents.known.empty()) inside.unmoved.add(std::exchange(node, {}));
      node.add(parents);
    }
    return rest;
  }

  const Template& template_;
  const Catalog& catalog_;
  std::map<std::string, tree::ShapeContext> saved_;
};

void check_registration(const Template& checked, const Catalog& catalog) {
  const std::string& point = checked.servicepoint;
  if (!catalog.services().contains(point))
    reject("{}:{}: no service has the servicepoint {}", checked.source, checked.top.line, point);
  std::vector<std::string> possible = {callback_name("pre-modification", point),
                                       callback_name("post-modification", point)};
  if (const Behaviour* behaviour = catalog.behaviour(point)) {
    for (const auto& [type, states] : behaviour->component_types) {
      for (const StateOutline& state : states) {
        possible.push_back(callback_name("create", point, type, state.name));
        possible.push_back(callback_name("create", point, "*", state.name));
      }
    }
  } else {
    possible.push_back(callback_name("create", point));
  }
  if (std::ranges::count(possible, checked.callback) == 0) {
    reject("{}:{}: the service has no such cbtype, componenttype and state: {}", checked.source,
           checked.top.line, checked.callback);
  }
}

// Python may apply a template to any service. NSO's own code, which is not run, may apply one anywhere.
Shapes services_of(const Template& checked, const Catalog& catalog) {
  if (!checked.servicepoint.empty()) return {{catalog.services().at(checked.servicepoint)}};
  Shapes services = {.open = !checked.beside_python};
  for (const auto& [point, shape] : catalog.services()) services.add(shape);
  return services;
}

}  // namespace

Template::DeadEnds check_template(const Template& checked, const Catalog& catalog) {
  if (!checked.servicepoint.empty()) check_registration(checked, catalog);
  std::vector<const Shape*> models;
  for (const DeviceType& type : catalog.device_types()) models.push_back(type.mount.get());
  // One that writes to a model that is not loaded may read from that too.
  for (const auto& [xmlns, use] : checked.namespaces) {
    if (!catalog.has_namespace(xmlns)) models.clear();
  }
  const Standpoint top = {&catalog.root(), {.node = services_of(checked, catalog), .devices = models}};
  TemplateChecker checker(checked, catalog);
  checker.check_block(checked.top.body, top);
  return std::move(checker.dead_ends);
}

}  // namespace interlock::service
