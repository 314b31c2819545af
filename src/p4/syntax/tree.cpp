#include "p4/syntax/tree.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace interlock::p4 {
namespace {

constexpr auto kOperators = std::to_array<std::pair<std::string_view, int>>(
    {{"", 0},    {"||", 1}, {"&&", 2}, {"==", 3}, {"!=", 3}, {"<", 4},  {">", 4}, {"<=", 4}, {">=", 4},
     {"|", 5},   {"^", 6},  {"&", 7},  {"<<", 8}, {">>", 8}, {"++", 9}, {"+", 9}, {"-", 9},  {"|+|", 9},
     {"|-|", 9}, {"*", 10}, {"/", 10}, {"%", 10}, {"!", 0},  {"~", 0},  {"-", 0}, {"+", 0}});

std::string operand_text(const Expr& expr, std::size_t index) {
  const Expr& operand = *expr.operands[index];
  const bool compound = operand.kind == Expr::Kind::binary || operand.kind == Expr::Kind::conditional;
  return compound ? "(" + text_of(operand) + ")" : text_of(operand);
}

std::string values_text(const Expr& expr) {
  std::vector<std::string> parts;
  if (expr.kind == Expr::Kind::list) {
    for (const Expr* operand : expr.operands) parts.push_back(text_of(*operand));
  }
  for (const Argument& argument : expr.arguments) parts.push_back(text_of(*argument.value));
  return fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace

std::string_view spelling(Op op) { return kOperators[static_cast<std::size_t>(op)].first; }

int precedence(Op op) { return kOperators[static_cast<std::size_t>(op)].second; }

const Annotation* find_annotation(const Annotations& annotations, std::string_view name) {
  const auto found = std::ranges::find(annotations, name, &Annotation::name);
  return found == annotations.end() ? nullptr : &*found;
}

const Table::Property* Table::find(std::string_view name) const {
  const auto found = std::ranges::find(properties, name, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

std::size_t Table::index_of(const Decl* action) const {
  return std::ranges::find(actions, action, [](const Action& listed) { return listed.call->decl; }) -
         actions.begin();
}

std::string text_of(const Expr& expr) {
  const auto part = [&](std::size_t index) { return operand_text(expr, index); };
  using enum Expr::Kind;
  switch (expr.kind) {
    case member:
      return fmt::format("{}.{}", part(0), expr.text);
    case index:
      return fmt::format("{}[{}]", part(0), text_of(*expr.operands[1]));
    case slice:
      return fmt::format("{}[{}:{}]", part(0), part(1), part(2));
    case sized_slice:
      return fmt::format("{}[{}+:{}]", part(0), part(1), part(2));
    case list:
    case record:
      return "{" + values_text(expr) + "}";
    case unary:
      return std::string(spelling(expr.op)) + part(0);
    case binary:
      return fmt::format("{} {} {}", part(0), spelling(expr.op), part(1));
    case conditional:
      return fmt::format("{} ? {} : {}", part(0), part(1), part(2));
    case cast:
      return part(0);
    case mask:
      return part(0) + " &&& " + part(1);
    case range:
      return part(0) + " .. " + part(1);
    case call:
      return fmt::format("{}({})", part(0), values_text(expr));
    case construct:
      return fmt::format("{}({})", expr.text, values_text(expr));
    default:
      return std::string(expr.text);
  }
}

std::string_view public_name(const Annotations& annotations, std::string_view otherwise) {
  const Annotation* annotation = find_annotation(annotations, "name");
  if (annotation == nullptr || annotation->values.empty()) return otherwise;
  const Expr& name = *annotation->values[0].value;
  return name.kind == Expr::Kind::string ? name.text.substr(1, name.text.size() - 2) : otherwise;
}

std::string extern_name(const Decl& method) {
  return method.owner == nullptr ? std::string(method.name)
                                 : fmt::format("{}.{}", method.owner->name, method.name);
}

const Argument* argument_at(const Expr& call, std::size_t index) {
  if (index >= call.decl->parameters.size()) return nullptr;
  const auto found = std::ranges::find(call.arguments, call.decl->parameters[index], &Argument::parameter);
  return found == call.arguments.end() ? nullptr : &*found;
}

}  // namespace interlock::p4
