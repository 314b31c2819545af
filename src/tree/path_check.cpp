#include "tree/path_check.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "tree/compiled.hpp"

namespace interlock::tree {
namespace {

using xpath::Axis;
using xpath::Function;
using xpath::Step;
using xpath::Term;

// The top of the whole model or else, with `within_device`, of a device's if the shape lies in one.
const Shape* top_above(const Shape* shape, bool within_device) {
  while (shape->parent != nullptr && !(within_device && shape->mount)) shape = shape->parent;
  return shape;
}

class PathChecker {
 public:
  explicit PathChecker(const ShapeContext& context) : context_(context) {}

  Shapes shapes(const Term& term, const Shapes& focus) const {
    if (term.kind >= Term::Kind::relative) return path(term, focus);
    if (term.kind == Term::Kind::call) return call(term, focus);
    if (term.kind == Term::Kind::variable) return term.text == "SERVICE" ? context_.service : Shapes();
    Shapes all;
    for (const Term& operand : term.operands) all.add(shapes(operand, focus));
    return term.kind == Term::Kind::united ? all : Shapes();
  }

 private:
  Shapes call(const Term& term, const Shapes& focus) const {
    if (term.operands.empty()) return term.function == Function::current ? context_.current : Shapes();
    const Shapes first = shapes(term.operands[0], focus);
    for (const Term& operand : std::span(term.operands).subspan(1))
      shapes(operand, term.function == Function::sort_by ? first : focus);
    if (term.function == Function::re_match && term.operands[1].kind == Term::Kind::literal)
      matches_pattern("", term.operands[1].text);
    if (term.function == Function::deref) return targets_of(first);
    return term.function == Function::sort_by ? first : Shapes();
  }

  static Shapes targets_of(const Shapes& leaves) {
    Shapes targets = {.open = leaves.open};
    for (const Shape* leaf : leaves.known) {
      // A path through deref() may lead in a circle.
      const Rules* rules = leaf->rules.get();
      if (rules == nullptr || rules->target.empty() || rules->target_path.find("deref(") != std::string::npos)
        return {.open = true};
      ShapeContext own = {{{leaf}}};
      own.root.known = {top_above(leaf, true)};
      targets.add(PathChecker(own).shapes(rules->target.front().term, own.node));
    }
    return targets;
  }

  Shapes path(const Term& term, const Shapes& focus) const {
    Shapes at = term.kind == Term::Kind::filtered   ? shapes(term.operands[0], focus)
                : term.kind == Term::Kind::relative ? focus
                                                    : start_of(term);
    for (const Term& predicate : term.predicates) shapes(predicate, at);
    for (const Step& step : term.steps) {
      at = along(step, at);
      for (const Term& predicate : step.predicates) shapes(predicate, at);
    }
    return at;
  }

  // A first name that is not under the root is looked for at the top.
  Shapes start_of(const Term& absolute) const {
    if (absolute.steps.empty()) return context_.root;
    const Step& first = absolute.steps.front();
    Shapes start = {.open = context_.root.open};
    for (const Shape* root : context_.root.known) {
      const Shape* top = top_above(root, false);
      const bool elsewhere =
          root->find(first.prefix, first.name) == nullptr && top->find(first.prefix, first.name) != nullptr;
      start.add(elsewhere ? top : root);
    }
    return start;
  }

  Shapes along(const Step& step, const Shapes& from) const {
    if (step.axis == Axis::self) return from;
    if (step.axis == Axis::parent) {
      Shapes above = from.parents();
      if (above.known.empty() && !above.open && !from.known.empty()) reject(".. goes above the top");
      return above;
    }
    if (step.axis != Axis::child || step.test != Step::Test::name) return {.open = true};
    Shapes found = {.open = from.open};
    for (const Shape* parent : from.known) {
      if (!parent->mount) {
        found.add(parent->find(step.prefix, step.name));
        continue;
      }
      for (const Shape* model : context_.devices) found.add(model->find(step.prefix, step.name));
      found.open |= found.known.empty();
    }
    if (found.known.empty() && !found.open && !from.known.empty()) {
      reject("{} has no node named \"{}{}{}\"", from.known.front()->definition->path(), step.prefix,
             step.prefix.empty() ? "" : ":", step.name);
    }
    return found;
  }

  const ShapeContext& context_;
};

}  // namespace

void Shapes::add(const Shape* shape) {
  if (shape != nullptr && std::ranges::count(known, shape) == 0) known.push_back(shape);
}

void Shapes::add(const Shapes& more) {
  for (const Shape* shape : more.known) add(shape);
  open |= more.open;
}

Shapes Shapes::parents() const {
  Shapes above = {.open = open};
  for (const Shape* shape : known) above.add(shape->parent);
  return above;
}

Shapes check_paths(const xpath::Expression& expression, const ShapeContext& context) {
  try {
    return PathChecker(context).shapes(expression.term, context.node);
  } catch (const Error& error) {
    reject("{}: in {}: {}", expression.where, expression.text, error.what());
  }
}

}  // namespace interlock::tree
