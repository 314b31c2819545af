#include "tree/rules.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "tree/evaluate.hpp"

namespace interlock::tree {
namespace {

template <typename... Args>
[[noreturn]] void violated_at(const Cursor& node, fmt::format_string<Args...> format, Args&&... args) {
  throw Violation(node.route(), fmt::format(format, std::forward<Args>(args)...));
}

std::string shown(const Cursor& node) {
  const bool plain = node.shape().kind == Shape::Kind::leaf && !node.shape().definition->secret;
  return plain ? fmt::format("{} = \"{}\"", node.path(), node.node().value) : node.path();
}

std::string child_path(const Cursor& parent, const Shape& child) {
  return (parent.parent() ? parent.path() : "") + "/" + child.member;
}

// Nothing if a leaf is missing.
std::optional<std::string> unique_values(const Cursor& entry,
                                         const std::vector<std::vector<const Shape*>>& ways) {
  std::string values;
  for (const auto& way : ways) {
    Cursor at = entry;
    for (const Shape* step : way) {
      Nodes found;
      at.children(*step, found);
      if (found.empty()) return std::nullopt;
      at = found.front();
    }
    values.append(at.node().value) += '\0';
  }
  return values;
}

// Whether an entry's unique values may change with data outside it, by a `when` on the way to a default.
bool has_conditional_uniques(const Shape& list) {
  for (const auto& ways : list.rules->uniques) {
    for (const auto& way : ways) {
      if (!way.back()->defaults.empty() && std::ranges::any_of(way, [](const Shape* step) {
            return step->rules && !step->rules->whens.empty();
          }))
        return true;
    }
  }
  return false;
}

void count_uniques(Tally& tally, const Cursor& entry, int step) {
  const auto& uniques = entry.shape().rules->uniques;
  for (std::size_t i = 0; i < uniques.size(); ++i) {
    const auto values = unique_values(entry, uniques[i]);
    if (!values) continue;
    const auto place = tally.counts.try_emplace(*values + std::to_string(i)).first;
    if (std::max(place->second, place->second + step) > 1) tally.repeats += step;
    place->second += step;
    if (place->second == 0) tally.counts.erase(place);
  }
}

void check_uniques(const Cursor& parent, const Shape& list) {
  Nodes entries;
  parent.children(list, entries);
  for (const auto& ways : list.rules->uniques) {
    std::unordered_map<std::string, const Cursor*> seen;
    for (const Cursor& entry : entries) {
      auto values = unique_values(entry, ways);
      if (!values) continue;
      const auto [first, fresh] = seen.emplace(std::move(*values), &entry);
      if (fresh) continue;
      std::vector<std::string_view> names(ways.size());
      std::ranges::transform(ways, names.begin(), [](const auto& way) { return way.back()->name; });
      violated_at(entry, "{} and {} must differ in {}, which is unique", first->second->path(), entry.path(),
                  fmt::join(names, " or "));
    }
  }
}

void check_choices(const Cursor& parent) {
  for (const Rules::Choice& choice : parent.shape().rules->mandatory_choices) {
    const bool made = std::ranges::any_of(parent.shape().children, [&](const auto& child) {
      return std::ranges::count(child->definition->cases, choice.identity, &yang::Definition::Case::choice) >
                 0 &&
             parent.node().children.any_in(child->slot) != nullptr;
    });
    const auto holds = [&](const Condition& when) { return to_boolean(evaluate(when.expression, {parent})); };
    if (!made && (choice.within.empty() || parent.has_case(choice.within.back().branch)) &&
        std::ranges::all_of(choice.whens, holds)) {
      violated_at(parent, "{}: the choice {} is mandatory", parent.path(), choice.name);
    }
  }
}

}  // namespace

void check_node(const Cursor& node) {
  const Rules& rules = *node.shape().rules;
  if (const Condition* when = false_when(rules.whens, node)) {
    violated_at(node, "{} is only allowed when {}", node.path(), when->expression.text);
  }
  for (const Condition& must : rules.musts) {
    if (to_boolean(evaluate(must.expression, {node}))) continue;
    violated_at(node, "{}: {}", shown(node),
                must.message.empty() ? "it must hold that " + must.expression.text : must.message);
  }
  if (rules.requires_target && select(rules.target.front(), {node}).empty()) {
    violated_at(node, "{}: there is no such value at {}", shown(node), rules.target_path);
  }
}

void check_entries(const Cursor& parent, const Shape& list, const Summaries<Tally>& tallies) {
  if (!list.rules || (list.rules->fewest < 2 && list.rules->most == SIZE_MAX && list.rules->uniques.empty()))
    return;
  const bool tallied = !has_conditional_uniques(list);
  const auto [count, repeats] = tallies.with(parent, list, [&](Tally& tally, const Turnover& turnover) {
    if (tallied) {
      for (const Node* entry : turnover.gone) count_uniques(tally, parent.onto(*entry), -1);
      for (const Node* entry : turnover.come) count_uniques(tally, parent.onto(*entry), 1);
    }
    return std::pair(turnover.count, tally.repeats);
  });
  if (count > list.rules->most)
    violated_at(parent, "{} has {} entries, and may have at most {}", child_path(parent, list), count,
                list.rules->most);
  if (count > 0 && count < list.rules->fewest)
    violated_at(parent, "{} needs at least {} entries", child_path(parent, list), list.rules->fewest);
  if (repeats > 0 || !tallied) check_uniques(parent, list);
}

void check_absent(const Cursor& parent) {
  if (parent.shape().rules) check_choices(parent);
  for (const Shape* child : parent.shape().demanding) {
    if (parent.node().children.any_in(child->slot) != nullptr) continue;
    Nodes implied;
    parent.children(*child, implied);
    for (const Cursor& node : implied) {
      if (child->rules) check_node(node);
      check_absent(node);
    }
    if (!child->rules || (!child->rules->mandatory && child->rules->fewest == 0)) continue;
    if (child->in_choice && !parent.has_case(child->definition->cases.back().branch)) continue;
    if (false_when(child->rules->whens, parent.supposing({.shape = child})) != nullptr) continue;
    violated_at(parent, "{} {}", child_path(parent, *child),
                child->repeats ? "has too few entries" : "is mandatory");
  }
}

}  // namespace interlock::tree
