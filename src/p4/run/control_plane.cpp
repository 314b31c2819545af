#include "p4/run/control_plane.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace interlock::p4 {
namespace {

// The one of `names` that is meant.
std::size_t meant(const std::vector<std::string>& names, std::string_view wanted, std::string_view what) {
  if (const auto exact = std::ranges::find(names, wanted); exact != names.end()) return exact - names.begin();
  const auto fits = [&](const std::string& name) { return is_called(name, wanted); };
  const std::size_t count = std::ranges::count_if(names, fits);
  if (count != 1)
    reject("{} {} is called {:.100}{}{}", count == 0 ? "no" : "more than one", what, wanted,
           names.empty() ? "" : ": there are ", list_some(names, 10));
  return std::ranges::find_if(names, fits) - names.begin();
}

// STF writes h[0].f as h$0.f, and h.isValid() as h.$valid$.
std::string key_spelling(std::string name) {
  if (const std::size_t at = name.find("isValid()"); at != std::string::npos) name.replace(at, 9, "$valid$");
  std::ranges::replace(name, '[', '$');
  std::erase(name, ']');
  return name;
}

std::vector<Pattern> key_of(const Table& table, const ControlPlane::Fields& given) {
  std::vector<std::string> names;
  names.reserve(table.keys.size());
  for (const Table::Key& key : table.keys)
    names.push_back(key_spelling(std::string(public_name(key.annotations, text_of(*key.value)))));
  std::vector<Pattern> patterns(names.size(), {0, 0});
  for (const auto& [name, text] : given) {
    const std::size_t place = meant(names, key_spelling(name), "key");
    std::string spelt = text;
    const std::string_view match = table.keys[place].match->text;
    if (const std::size_t comma = spelt.find(','); comma != std::string::npos)
      spelt.replace(comma, 1, match == "lpm" ? "/" : match == "range" ? ".." : "&&&");
    patterns[place] = parse_pattern(spelt, *table.keys[place].value->type);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (table.keys[i].match->text == "exact" && (patterns[i].mask != -1 || patterns[i].high))
      reject("the exact key {} needs one value", names[i]);
  }
  return patterns;
}

std::vector<Value> arguments_of(const Decl& action, const ControlPlane::Fields& given) {
  std::vector<Value> values;
  for (const Decl* parameter : action.parameters) {
    if (parameter->direction != Direction::none) continue;
    const std::string_view name = public_name(parameter->annotations, parameter->name);
    const auto found = std::ranges::find_if(given, [&](const auto& field) { return field.first == name; });
    if (found == given.end()) reject("{} needs the argument {}", action.name, name);
    if (!default_value(*parameter->type).parts.empty())
      reject("the control plane cannot give {}, of type {}", name, text_of(*parameter->type));
    values.push_back({parse_value(found->second, *parameter->type)});
  }
  if (values.size() != given.size()) reject("{} takes {}", action.name, count_of(values.size(), "argument"));
  return values;
}

}  // namespace

const Instance& ControlPlane::instance(std::string_view name, std::string_view kind) const {
  std::vector<std::string> names;
  std::vector<const Instance*> candidates;
  for (const Instance& candidate : switch_.design().instances()) {
    const Type& type = *candidate.type;
    const bool is_register = type.is(Type::Kind::external) && type.decl->name.ends_with("egister");
    if (kind == "table"      ? !type.is(Type::Kind::table)
        : kind == "register" ? !is_register
                             : !type.is(Type::Kind::set))
      continue;
    names.push_back(candidate.name);
    candidates.push_back(&candidate);
  }
  return *candidates[meant(names, name, kind)];
}

void ControlPlane::add(const Rule& rule) {
  const Instance& found = instance(rule.table, "table");
  const Table& table = *found.decl->table;
  const Table::Property* property = table.find(rule.is_default ? "default_action" : "entries");
  if (property != nullptr && property->constant)
    reject("the program makes the {} of {} constant", property->name, found.name);
  std::vector<std::string> names;
  for (const Table::Action& listed : table.actions) {
    const Decl& action = *listed.call->decl;
    const std::string_view name = public_name(action.annotations, action.name);
    names.push_back(name.starts_with('.')     ? std::string(name.substr(1))
                    : action.owner == nullptr ? std::string(name)
                                              : fmt::format("{}.{}", found.scope->name, name));
  }
  Entry entry{.action = meant(names, rule.action, "action")};
  const std::string_view barred = rule.is_default ? "tableonly" : "defaultonly";
  if (find_annotation(table.actions[entry.action].annotations, barred) != nullptr)
    reject("{} is marked @{}", rule.action, barred);
  entry.arguments = arguments_of(*table.actions[entry.action].call->decl, rule.arguments);
  if (rule.is_default) {
    switch_.memory(found).fallback = std::move(entry);
    return;
  }
  if (table.keys.empty()) reject("{} has no key, so it has only a default action", found.name);
  entry.key = key_of(table, rule.key);
  entry.priority = prefix_priority(table, entry.key).value_or(rule.priority);
  if (!switch_.memory(found).entries.add(std::move(entry)))
    reject("{} already has an entry with this key", found.name);
}

}  // namespace interlock::p4
