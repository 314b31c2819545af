#include "xpath/vocabulary.hpp"

namespace interlock::xpath {

const Signature* function_named(std::string_view word) {
  using enum Function;
  // clang-format off
  static const std::map<std::string_view, Signature> functions = {
      {"last", {last, 0, 0}}, {"position", {position, 0, 0}}, {"count", {count, 1, 1}}, {"id", {id, 1, 1}},
      {"local-name", {local_name, 0, 1}}, {"namespace-uri", {namespace_uri, 0, 1}},
      {"name", {Function::name, 0, 1}}, {"current", {current, 0, 0}}, {"deref", {deref, 1, 1}},
      {"sort-by", {sort_by, 2, 2}}, {"string", {string, 0, 1}}, {"concat", {concat, 1, 1000}},
      {"starts-with", {starts_with, 2, 2}}, {"contains", {contains, 2, 2}},
      {"substring-before", {substring_before, 2, 2}}, {"substring-after", {substring_after, 2, 2}},
      {"substring", {substring, 2, 3}}, {"string-length", {string_length, 0, 1}},
      {"normalize-space", {normalize_space, 0, 1}}, {"translate", {translate, 3, 3}},
      {"compare", {compare, 2, 2}}, {"string-compare", {compare, 2, 2}}, {"re-match", {re_match, 2, 2}},
      {"boolean", {boolean, 1, 1}}, {"not", {not_, 1, 1}}, {"true", {true_, 0, 0}}, {"false", {false_, 0, 0}},
      {"lang", {lang, 1, 1}}, {"number", {number, 0, 1}}, {"sum", {sum, 1, 1}}, {"floor", {floor, 1, 1}},
      {"ceiling", {ceiling, 1, 1}}, {"round", {round, 1, 1}}, {"min", {min, 1, 1}}, {"max", {max, 1, 1}},
      {"avg", {avg, 1, 1}}, {"derived-from", {derived_from, 2, 2}},
      {"derived-from-or-self", {derived_from_or_self, 2, 2}}, {"enum-value", {enum_value, 1, 1}},
      {"bit-is-set", {bit_is_set, 2, 2}}, {"allocate-id", {allocate_id, 2, 3}},
      {"allocate-prefix", {allocate_prefix, 3, 3}}};
  // clang-format on
  const auto found = functions.find(word);
  return found == functions.end() ? nullptr : &found->second;
}

std::optional<Axis> axis_named(std::string_view name) {
  using enum Axis;
  // clang-format off
  static const std::map<std::string_view, Axis> axes = {
      {"child", child}, {"self", self}, {"descendant", descendant}, {"descendant-or-self", descendant_or_self},
      {"following-sibling", following_sibling}, {"following", following}, {"attribute", attribute},
      {"namespace", attribute}, {"parent", parent}, {"ancestor", ancestor}, {"preceding", preceding},
      {"ancestor-or-self", ancestor_or_self}, {"preceding-sibling", preceding_sibling}};
  // clang-format on
  const auto found = axes.find(name);
  return found == axes.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Step::Test> test_named(std::string_view name) {
  if (name == "node") return Step::Test::node;
  if (name == "text") return Step::Test::text;
  if (name == "comment" || name == "processing-instruction") return Step::Test::nothing;
  return std::nullopt;
}

}  // namespace interlock::xpath
