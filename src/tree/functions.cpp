// XPath's functions, with those of YANG and NSO.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "tree/compiled.hpp"
#include "tree/evaluator.hpp"

namespace interlock::tree {
namespace {

using xpath::Function;

std::vector<std::string_view> characters_of(std::string_view text) {
  std::vector<std::string_view> characters;
  for (std::size_t start = 0, end = 1; start < text.size(); start = end++) {
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;
    characters.push_back(text.substr(start, end - start));
  }
  return characters;
}

double rounded(double number) { return number >= -0.5 && number < 0 ? -0.0 : std::floor(number + 0.5); }

std::string substring_of(const std::string& text, const std::vector<Value>& arguments) {
  const double first = rounded(to_number(arguments[1]));
  const double end = arguments.size() > 2 ? first + rounded(to_number(arguments[2])) : INFINITY;
  std::string part;
  double position = 0;
  for (const std::string_view character : characters_of(text)) {
    ++position;
    if (position >= first && position < end) part += character;
  }
  return part;
}

std::string translated(const std::vector<std::string>& texts) {
  const auto from = characters_of(texts[1]);
  const auto to = characters_of(texts[2]);
  std::string result;
  for (const std::string_view character : characters_of(texts[0])) {
    const auto index = static_cast<std::size_t>(std::ranges::find(from, character) - from.begin());
    result += index == from.size() ? character : index < to.size() ? to[index] : "";
  }
  return result;
}

std::string with_single_spaces(std::string_view text) {
  std::string result;
  for (const char c : yang::without_margins(text)) {
    const bool space = c == ' ' || c == '\t' || c == '\n' || c == '\r';
    if (!space || result.back() != ' ') result += space ? ' ' : c;
  }
  return result;
}

// Numbers by their value, before other texts in byte order.
int order_of(const std::string& a, const std::string& b) {
  const double x = to_number(a);
  const double y = to_number(b);
  if (std::isnan(x) != std::isnan(y)) return std::isnan(x) ? 1 : -1;
  if (std::isnan(x)) return std::clamp(a.compare(b), -1, 1);
  return static_cast<int>(x > y) - static_cast<int>(x < y);
}

std::vector<std::string> texts_of(const std::vector<Value>& values) {
  std::vector<std::string> texts;
  texts.reserve(values.size());
  for (const Value& value : values) texts.push_back(to_string(value));
  return texts;
}

Value call_on_text(Function function, const std::vector<Value>& arguments) {
  const std::vector<std::string> texts = texts_of(arguments);
  const std::string& text = texts[0];
  const std::size_t found = texts.size() == 2 ? text.find(texts[1]) : std::string::npos;
  switch (function) {
    case Function::concat:
      return std::accumulate(texts.begin(), texts.end(), std::string());
    case Function::starts_with:
      return found == 0;
    case Function::contains:
      return found != std::string::npos;
    case Function::substring_before:
      return text.substr(0, found == std::string::npos ? 0 : found);
    case Function::substring_after:
      return found == std::string::npos ? std::string() : text.substr(found + texts[1].size());
    case Function::substring:
      return substring_of(text, arguments);
    case Function::string_length:
      return static_cast<double>(characters_of(text).size());
    case Function::normalize_space:
      return with_single_spaces(text);
    case Function::translate:
      return translated(texts);
    case Function::compare:
      return static_cast<double>(order_of(text, texts[1]));
    case Function::re_match:
      return matches_pattern(text, texts[1]);
    default:
      return text;
  }
}

double aggregate(Function function, const Nodes& nodes) {
  std::vector<double> numbers;
  for (const Cursor& node : nodes) numbers.push_back(to_number(node.text()));
  const double sum = std::accumulate(numbers.begin(), numbers.end(), 0.0);
  if (function == Function::sum) return sum;
  if (numbers.empty() || std::isnan(sum)) return NAN;
  if (function == Function::avg) return sum / static_cast<double>(numbers.size());
  return function == Function::min ? std::ranges::min(numbers) : std::ranges::max(numbers);
}

Value call_on_numbers(Function function, const Value& argument) {
  switch (function) {
    case Function::boolean:
      return to_boolean(argument);
    case Function::not_:
      return !to_boolean(argument);
    case Function::true_:
    case Function::false_:
    case Function::lang:
      return function == Function::true_;
    case Function::number:
      return to_number(argument);
    case Function::floor:
      return std::floor(to_number(argument));
    case Function::ceiling:
      return std::ceil(to_number(argument));
    case Function::round:
      return rounded(to_number(argument));
    default:
      return aggregate(function, to_nodes(argument));
  }
}

Nodes targets_of(const Cursor& leaf) {
  const Rules* rules = leaf.shape().rules.get();
  if (rules != nullptr && !rules->target.empty()) return select(rules->target.front(), {leaf});
  if (!leaf.shape().definition->prefixed || !leaf.node().value.starts_with('/')) return {};
  return select(xpath::Expression(leaf.node().value, leaf.path()), {leaf});
}

}  // namespace

Value Evaluator::call_on_nodes(const xpath::Term& term, const Focus& focus) const {
  if (term.function == Function::last) return static_cast<double>(focus.size);
  if (term.function == Function::position) return static_cast<double>(focus.position);
  if (term.function == Function::current) return Nodes{context_.current};
  if (term.function == Function::id) return Nodes();
  Nodes nodes = term.operands.empty() ? Nodes{focus.node} : to_nodes(value(term.operands[0], focus));
  if (term.function == Function::count) return static_cast<double>(nodes.size());
  if (term.function == Function::deref) return nodes.empty() ? nodes : targets_of(nodes.front());
  if (term.function == Function::sort_by) {
    std::vector<std::pair<std::string, Cursor>> keyed;
    for (const Cursor& node : nodes) keyed.emplace_back(to_string(value(term.operands[1], {node})), node);
    std::ranges::stable_sort(keyed,
                             [](const auto& a, const auto& b) { return order_of(a.first, b.first) < 0; });
    std::ranges::transform(keyed, nodes.begin(), [](const auto& pair) { return pair.second; });
    return nodes;
  }
  if (nodes.empty() || nodes.front().is_text()) return std::string();
  const Shape& shape = nodes.front().shape();
  return std::string(term.function == Function::namespace_uri ? shape.definition->xmlns : shape.name);
}

Value Evaluator::call_on_types(Function function, const std::vector<Value>& arguments) const {
  const Nodes nodes = to_nodes(arguments[0]);
  if (function == Function::enum_value) {
    const auto number = nodes.empty() ? std::nullopt : enum_number(nodes[0].shape(), nodes[0].node().value);
    return number ? static_cast<double>(*number) : double{NAN};
  }
  const std::string name = to_string(arguments[1]);
  if (function == Function::bit_is_set)
    return (" " + to_string(nodes) + " ").find(" " + name + " ") != std::string::npos;
  const std::string base = qualified(name, expression_);
  return std::ranges::any_of(nodes, [&](const Cursor& node) {
    return is_derived(node.shape(), node.node().value, base) ||
           (function == Function::derived_from_or_self &&
            names_identity(node.shape(), node.node().value, base));
  });
}

Value Evaluator::call(const xpath::Term& term, const Focus& focus) const {
  if (term.function <= Function::sort_by) return call_on_nodes(term, focus);
  std::vector<Value> arguments;
  arguments.reserve(term.operands.size());
  for (const xpath::Term& operand : term.operands) arguments.push_back(value(operand, focus));
  if (arguments.empty()) arguments.emplace_back(Nodes{focus.node});
  if (term.function <= Function::re_match) return call_on_text(term.function, arguments);
  if (term.function <= Function::avg) return call_on_numbers(term.function, arguments[0]);
  if (term.function <= Function::bit_is_set) return call_on_types(term.function, arguments);
  if (context_.allocate == nullptr) reject("only a service's create template can allocate");
  return (*context_.allocate)(term.function, texts_of(arguments));
}

}  // namespace interlock::tree
