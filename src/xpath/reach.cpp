#include "xpath/reach.hpp"

#include <algorithm>

namespace interlock::xpath {
namespace {

// Levels count downwards from the expression's own context node.
constexpr int kTop = -Reach::kAnywhere;

int follow(const Term& term, int context, Reach& reach);

int follow(const Step& step, int level, Reach& reach) {
  if (step.axis == Axis::child || step.axis == Axis::descendant) {
    ++level;
  } else if (step.axis == Axis::parent) {
    --level;
  } else if (step.axis == Axis::following_sibling || step.axis == Axis::preceding_sibling) {
    reach.climb = std::max(reach.climb, 1 - level);
  } else if (step.axis != Axis::self && step.axis != Axis::descendant_or_self) {
    level = kTop;
  }
  reach.climb = std::max(reach.climb, -level);
  if (step.test == Step::Test::name) reach.names.insert(step.name);
  if (step.axis != Axis::parent && step.axis != Axis::self) reach.any_name |= step.test != Step::Test::name;
  for (const Term& predicate : step.predicates) follow(predicate, level, reach);
  return level;
}

// Returns the highest level at which the term's nodes may lie.
int follow(const Term& term, int context, Reach& reach) {
  const bool call = term.kind == Term::Kind::call;
  int level = term.kind == Term::Kind::relative ? context : term.operands.empty() ? 0 : Reach::kAnywhere;
  for (const Term& operand : term.operands) {
    level = std::min(level, follow(operand, context, reach));
    if (call && term.function == Function::sort_by) context = level;
  }
  if (call && term.function == Function::deref) reach.any_name = true;
  if (term.kind == Term::Kind::absolute || (call && term.function == Function::deref)) level = kTop;
  reach.climb = std::max(reach.climb, -level);
  for (const Term& predicate : term.predicates) follow(predicate, level, reach);
  for (const Step& step : term.steps) level = follow(step, level, reach);
  return level;
}

}  // namespace

Reach reach_of(const Expression& expression) {
  Reach reach;
  follow(expression.term, 0, reach);
  return reach;
}

}  // namespace interlock::xpath
