#include "tree/value.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "tree/compiled.hpp"

namespace interlock::tree {
namespace {

using Comparison = xpath::Term::Kind;

bool is_equality(Comparison comparison) {
  return comparison == Comparison::equal || comparison == Comparison::unequal;
}

bool compare_numbers(Comparison comparison, double a, double b) {
  switch (comparison) {
    case Comparison::equal:
      return a == b;
    case Comparison::unequal:
      return a != b;
    case Comparison::less:
      return a < b;
    case Comparison::at_most:
      return a <= b;
    case Comparison::greater:
      return a > b;
    default:
      return a >= b;
  }
}

bool compare_plain(Comparison comparison, const Value& a, const Value& b) {
  const auto either_is = [&]<typename T>(T) {
    return std::holds_alternative<T>(a) || std::holds_alternative<T>(b);
  };
  if (is_equality(comparison) && either_is(true))
    return (to_boolean(a) == to_boolean(b)) == (comparison == Comparison::equal);
  if (!is_equality(comparison) || either_is(0.0))
    return compare_numbers(comparison, to_number(a), to_number(b));
  return (std::get<std::string>(a) == std::get<std::string>(b)) == (comparison == Comparison::equal);
}

// A node's text, or `other` if that is another spelling of the same identity.
Value text_beside(const Cursor& node, const Value& other, const xpath::Expression& expression) {
  const auto* text = std::get_if<std::string>(&other);
  const bool same = text != nullptr && node.shape().definition->prefixed &&
                    names_identity(node.shape(), node.node().value, qualified(*text, expression));
  return same ? *text : node.text();
}

}  // namespace

bool to_boolean(const Value& value) {
  if (const auto* nodes = std::get_if<Nodes>(&value)) return !nodes->empty();
  if (const auto* text = std::get_if<std::string>(&value)) return !text->empty();
  if (const auto* number = std::get_if<double>(&value)) return *number != 0 && !std::isnan(*number);
  return std::get<bool>(value);
}

double to_number(std::string_view text) {
  text = yang::without_margins(text);
  double number = NAN;
  if (text.find_first_not_of("-.0123456789") != std::string_view::npos) return NAN;
  return std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed).ptr == text.end()
             ? number
             : NAN;
}

double to_number(const Value& value) {
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? 1 : 0;
  return to_number(to_string(value));
}

std::string to_string(const Value& value) {
  if (const auto* nodes = std::get_if<Nodes>(&value)) return nodes->empty() ? "" : nodes->front().text();
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* truth = std::get_if<bool>(&value)) return *truth ? "true" : "false";
  const double number = std::get<double>(value);
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  std::array<char, 400> digits;
  return {
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), number == 0 ? 0 : number, std::chars_format::fixed).ptr};
}

Nodes to_nodes(Value value) {
  if (!std::holds_alternative<Nodes>(value))
    reject("expected nodes, but found the value \"{}\"", to_string(value));
  return std::get<Nodes>(std::move(value));
}

void normalize(Nodes& nodes) {
  const auto before = [](const Cursor& a, const Cursor& b) { return a.compare(b) < 0; };
  if (!std::ranges::is_sorted(nodes, before)) std::ranges::sort(nodes, before);
  nodes.erase(std::ranges::unique(nodes, {}, &Cursor::mark).begin(), nodes.end());
}

bool compare_values(Comparison comparison, const Value& left, const Value& right,
                    const xpath::Expression& expression) {
  const auto* left_nodes = std::get_if<Nodes>(&left);
  const auto* right_nodes = std::get_if<Nodes>(&right);
  if (left_nodes == nullptr && right_nodes == nullptr) return compare_plain(comparison, left, right);
  if (std::holds_alternative<bool>(left) || std::holds_alternative<bool>(right)) {
    return compare_plain(comparison, to_boolean(left), to_boolean(right));
  }
  if (left_nodes != nullptr) {
    return std::ranges::any_of(*left_nodes, [&](const Cursor& node) {
      return compare_values(comparison, text_beside(node, right, expression), right, expression);
    });
  }
  return std::ranges::any_of(*right_nodes, [&](const Cursor& node) {
    return compare_plain(comparison, left, text_beside(node, left, expression));
  });
}

std::string qualified(std::string_view identity, const xpath::Expression& expression) {
  const std::size_t colon = identity.find(':');
  if (colon == std::string_view::npos) return std::string(identity);
  return std::string(expression.module_of(identity.substr(0, colon))).append(identity.substr(colon));
}

}  // namespace interlock::tree
