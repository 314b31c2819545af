#include <algorithm>
#include <set>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

bool suits(const Expr& label, std::string_view match) {
  if (label.kind != Expr::Kind::mask && label.kind != Expr::Kind::range) return true;
  if (match == "exact" || match == "optional") return false;
  if (match != "lpm") return true;
  const Value* mask = label.operands[1]->constant;
  if (label.kind == Expr::Kind::range || mask == nullptr) return label.kind == Expr::Kind::mask;
  const Integer host_bits = (~mask->number).wrapped(label.type->max_bits);
  return !(host_bits & (host_bits + 1));
}

}  // namespace

void Checker::table_key(Table::Key& key) {
  using enum Type::Kind;
  annotations(key.annotations);
  const Type& type = expression(*key.value);
  if (!type.underlying().is(bits, boolean, enumeration, error, variable))
    reject(key.value->at, "a key cannot be of type {}", text_of(type));
  if (!match_kinds_.contains(key.match->text) && !expression(*key.match).is(match_kind))
    reject(key.match->at, "{} is not a match kind", key.match->text);
}

void Checker::action_call(Expr& call, Binding binding) {
  const Expr& callee = *call.operands[0];
  if (callee.kind != Expr::Kind::name ||
      find(callee.text, callee.global, callee.at).kind != Decl::Kind::action) {
    reject(callee.at, "{} is not an action", text_of(callee));
  }
  if (!call.type_arguments.empty()) reject(call.at, "an action takes no type arguments");
  call.decl = &find(callee.text, callee.global, callee.at);
  bind(call, call.decl->parameters, {}, {}, binding);
}

// A default action or an entry's: one of the table's actions, with the same arguments for the data plane.
void Checker::listed_action_call(const Table& table, Expr& call, std::string_view forbidden) {
  action_call(call, Binding::whole);
  const std::size_t place = table.index_of(call.decl);
  if (place == table.actions.size()) {
    if (call.decl->name == "NoAction" && forbidden == "tableonly") return;
    reject(call.at, "{} is not among the table's actions", call.decl->name);
  }
  if (find_annotation(table.actions[place].annotations, forbidden) != nullptr)
    reject(call.at, "{} is marked @{}", call.decl->name, forbidden);
  for (std::size_t i = 0; i < call.decl->parameters.size(); ++i) {
    const Expr& given = *argument_at(call, i)->value;
    const Argument* listed = argument_at(*table.actions[place].call, i);
    if (listed == nullptr) {
      if (!given.known) reject(given.at, "this argument must be known at compile time");
    } else if (given.constant != nullptr && listed->value->constant != nullptr
                   ? !equal(*given.constant, *listed->value->constant, *given.type)
                   : text_of(given) != text_of(*listed->value)) {
      reject(given.at, "this argument must be {}, as in the list of actions", text_of(*listed->value));
    }
  }
}

void Checker::table_property(Table& table, Table::Property& property) {
  if (property.name == "default_action") {
    if (property.value->kind != Expr::Kind::call) {
      Expr* call = program_.tree.add(Expr::Kind::call, property.value->at);
      call->operands = {std::exchange(property.value, call)};
    }
    listed_action_call(table, *property.value, "tableonly");
    table.default_action = property.value;
  } else if (property.name == "size" || property.name == "priority_delta") {
    if (!expression(*property.value).underlying().is_number() || !property.value->known ||
        property.value->constant != nullptr) {
      constant_number(property.value, property.name, property.name == "size" ? 0 : 1, INT64_MAX);
    }
  } else if (property.name == "largest_priority_wins") {
    condition(property.value);
  } else if (property.value != nullptr) {
    expression(*property.value);
  }
}

void Checker::table_entries(Table& table) {
  std::vector<Expr*> keys(table.keys.size());
  std::ranges::transform(table.keys, keys.begin(), &Table::Key::value);
  for (Table::Entry& entry : table.entries) {
    if (keys.empty()) reject(entry.at, "a table without a key cannot have entries");
    keyset(entry.keys, keys, entry.at);
    for (std::size_t i = 0; i < entry.keys.size(); ++i) {
      const Expr& label = *entry.keys[i];
      if (label.kind != Expr::Kind::any && (!label.known || label.type->is(Type::Kind::set)))
        reject(label.at, "an entry's key must be known at compile time");
      if (!suits(label, table.keys[i].match->text))
        reject(label.at, "this cannot be matched by a key of kind {}", table.keys[i].match->text);
    }
    if (entry.priority != nullptr) {
      if (table.find("entries")->constant)
        reject(entry.priority->at, "const entries take their priority from their order");
      if (std::ranges::all_of(table.keys, [](const Table::Key& key) {
            return key.match->text == "exact" || key.match->text == "lpm";
          })) {
        reject(entry.priority->at, "exact and lpm keys take no priority");
      }
      if (table.entries[0].priority == nullptr)
        reject(table.entries[0].at, "the first entry needs a priority, since a later one has one");
      constant_number(entry.priority, "a priority", 0, INT32_MAX);
    }
    annotations(entry.action.annotations);
    listed_action_call(table, *entry.action.call, "defaultonly");
  }
}

void Checker::table(Decl& decl) {
  Table& table = *decl.table;
  std::set<std::string_view> seen;
  for (const Table::Property& property : table.properties) {
    if (!seen.insert(property.name).second) reject(property.at, "{} is given twice", property.name);
    if (property.name == "actions" && seen.contains("default_action"))
      reject(property.at, "the actions must come before the default action");
    if (property.name == "key" && seen.contains("entries"))
      reject(property.at, "the key must come before the entries");
  }
  if (!seen.contains("actions")) reject(decl.at, "{} has no list of actions", decl.name);
  {
    const Scope scope(*this);
    context_.table = &decl;
    for (Table::Key& key : table.keys) table_key(key);
    context_.in_argument = true;
    std::set<std::string_view> names;
    for (Table::Action& action : table.actions) {
      annotations(action.annotations);
      action_call(*action.call, Binding::data_plane_only);
      if (!names.insert(action.call->decl->name).second)
        reject(action.call->at, "{} is listed twice", action.call->decl->name);
    }
    for (const Table::Action& action : table.actions) {
      if (action.call->decl->name == "NoAction") table.default_action = action.call;
    }
    for (Table::Property& property : table.properties) table_property(table, property);
    table_entries(table);
  }
  decl.type = make(decl.at, {.kind = Type::Kind::table, .decl = &decl});
  define(decl);
}

}  // namespace interlock::p4
