#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "tree/evaluator.hpp"

namespace interlock::tree {
namespace {

using xpath::Term;

double calculate(Term::Kind operation, double a, double b) {
  switch (operation) {
    case Term::Kind::plus:
      return a + b;
    case Term::Kind::minus:
      return a - b;
    case Term::Kind::times:
      return a * b;
    case Term::Kind::divided:
      return a / b;
    default:
      return std::fmod(a, b);
  }
}

[[noreturn]] void reject_in(const xpath::Expression& expression, const Error& error) {
  fail(error.kind(), "{}: in {}: {}", expression.where, expression.text, error.what());
}

}  // namespace

Value Evaluator::value(const Term& term, const Focus& focus) const {
  using enum Term::Kind;
  const auto operand = [&](std::size_t index) { return value(term.operands[index], focus); };
  if (term.kind >= relative) return path(term, focus);
  if (term.kind >= equal && term.kind <= at_least)
    return compare_values(term.kind, operand(0), operand(1), expression_);
  if (term.kind >= plus && term.kind <= modulo)
    return calculate(term.kind, to_number(operand(0)), to_number(operand(1)));
  switch (term.kind) {
    case either:
      return to_boolean(operand(0)) || to_boolean(operand(1));
    case both:
      return to_boolean(operand(0)) && to_boolean(operand(1));
    case negated:
      return -to_number(operand(0));
    case literal:
      return term.text;
    case number:
      return term.number;
    case Term::Kind::variable:
      return this->variable(term.text);
    case Term::Kind::call:
      return this->call(term, focus);
    default:
      Nodes nodes = to_nodes(operand(0));
      std::ranges::move(to_nodes(operand(1)), std::back_inserter(nodes));
      normalize(nodes);
      return nodes;
  }
}

Value Evaluator::variable(const std::string& name) const {
  if (context_.variables != nullptr) {
    const Variables& all = *context_.variables;
    const auto found =
        std::find_if(all.rbegin(), all.rend(), [&](const auto& known) { return known.first == name; });
    if (found != all.rend()) return found->second;
  }
  reject("the variable ${} is not defined", name);
}

Nodes Evaluator::path(const Term& term, const Focus& focus) const {
  Nodes nodes;
  if (term.kind == Term::Kind::filtered) {
    nodes = to_nodes(value(term.operands[0], focus));
    filter(nodes, term.predicates);
  } else if (term.kind == Term::Kind::relative) {
    nodes.push_back(focus.node);
  } else {
    const xpath::Step* first = term.steps.empty() ? nullptr : term.steps.data();
    const bool elsewhere = first != nullptr && first->axis == xpath::Axis::child &&
                           first->test == xpath::Step::Test::name &&
                           context_.root.shape().find(first->prefix, first->name) == nullptr;
    nodes.push_back(elsewhere ? context_.root.top() : context_.root);
  }
  for (const xpath::Step& next : term.steps) nodes = step(next, nodes);
  return nodes;
}

void Evaluator::filter(Nodes& nodes, std::span<const Term> predicates) const {
  for (const Term& predicate : predicates) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      const Value verdict = value(predicate, {nodes[i], i + 1, nodes.size()});
      const auto* position = std::get_if<double>(&verdict);
      if (position != nullptr ? *position == static_cast<double>(i + 1) : to_boolean(verdict))
        std::swap(nodes[kept++], nodes[i]);
    }
    nodes.resize(kept);
  }
}

Value evaluate(const xpath::Expression& expression, const Context& context) {
  try {
    return Evaluator(expression, context).value(expression.term, {context.node});
  } catch (const Error& error) {
    reject_in(expression, error);
  }
}

Nodes select(const xpath::Expression& expression, const Context& context) {
  try {
    return to_nodes(Evaluator(expression, context).value(expression.term, {context.node}));
  } catch (const Error& error) {
    reject_in(expression, error);
  }
}

const Condition* false_when(std::span<const Condition> whens, const Cursor& node) {
  // A condition may look at the very default that it governs, which is then taken to be there.
  thread_local std::vector<Mark> open;
  if (whens.empty() || std::ranges::count(open, node.mark()) > 0) return nullptr;
  open.push_back(node.mark());
  const std::unique_ptr<std::vector<Mark>, void (*)(std::vector<Mark>*)> closer(
      &open, [](auto* marks) { marks->pop_back(); });
  const auto found = std::ranges::find_if(whens, [&](const Condition& when) {
    return !to_boolean(evaluate(when.expression, {when.from_parent ? node.parent() : node}));
  });
  return found == whens.end() ? nullptr : &*found;
}

}  // namespace interlock::tree
