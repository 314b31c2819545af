#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// The syntax of XPath 1.0. tree/evaluate.hpp gives it meaning.

namespace interlock::xpath {

// clang-format off
enum class Function : std::uint8_t {
  // Of node sets.
  last, position, count, id, local_name, namespace_uri, name, current, deref, sort_by,
  // Of text.
  string, concat, starts_with, contains, substring_before, substring_after, substring, string_length,
  normalize_space, translate, compare, re_match,
  // Of truth and numbers.
  boolean, not_, true_, false_, lang, number, sum, floor, ceiling, round, min, max, avg,
  // Of YANG's types.
  derived_from, derived_from_or_self, enum_value, bit_is_set,
  // Of pools.
  allocate_id, allocate_prefix,
};

enum class Axis : std::uint8_t {
  child, self, descendant, descendant_or_self, following_sibling, following, attribute,
  // These run backwards.
  parent, ancestor, ancestor_or_self, preceding_sibling, preceding,
};
// clang-format on

struct Term;

struct Step {
  enum class Test : std::uint8_t { name, element, node, text, nothing };

  Axis axis = Axis::child;
  Test test = Test::node;
  std::string prefix;  // A module's name where the expression's prefixes tell it, else as written.
  std::string name;
  std::vector<Term> predicates;
};

struct Term {
  // clang-format off
  enum class Kind : std::uint8_t {
    either, both, equal, unequal, less, at_most, greater, at_least, plus, minus, times, divided, modulo,
    negated, united, literal, number, variable, call,
    relative,  // Steps from the context node.
    absolute,  // Steps from the root.
    filtered,  // The operand, then the predicates, then the steps.
  };
  // clang-format on

  Kind kind = Kind::literal;
  std::vector<Term> operands;
  std::string text;  // Of a literal or a variable.
  double number = 0;
  Function function = Function::last;
  std::vector<Term> predicates;
  std::vector<Step> steps;
  bool contextual = false;  // Its value depends on the context node, position or size.
};

// Module names, by the prefixes that stand for them.
using Prefixes = std::shared_ptr<const std::map<std::string, std::string, std::less<>>>;

struct Expression {
  // `where` is "file:line", for messages. Throws an `input` error that points at the fault.
  Expression(std::string text, std::string where, Prefixes prefixes = nullptr);

  // The module that a prefix stands for, or else the prefix.
  std::string_view module_of(std::string_view prefix) const;

  std::string text;
  std::string where;
  Prefixes prefixes;
  Term term;
};

}  // namespace interlock::xpath
