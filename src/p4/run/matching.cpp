// Tables and parsers: the two places where a key is matched against patterns.
#include <algorithm>

#include "p4/run/machine.hpp"

namespace interlock::p4 {
namespace {

void flatten(const Value& value, std::vector<Integer>& numbers) {
  if (value.parts.empty()) numbers.push_back(value.number);
  for (const Value& part : value.parts) flatten(part, numbers);
}

const Expr* property_value(const Table& table, std::string_view name) {
  return table.find(name) != nullptr ? table.find(name)->value : nullptr;
}

}  // namespace

Pattern Machine::pattern(const Expr& label) {
  if (label.kind == Expr::Kind::any) return {0, 0};
  if (label.kind != Expr::Kind::mask && label.kind != Expr::Kind::range) return {evaluate(label).number};
  const Integer first = evaluate(*label.operands[0]).number;
  const Integer second = evaluate(*label.operands[1]).number;
  return label.kind == Expr::Kind::mask ? Pattern{first, second} : Pattern{.value = first, .high = second};
}

Entry Machine::entry_for(const Table& table, const Expr& call) {
  Entry entry{.action = table.index_of(call.decl)};
  for (std::size_t i = 0; i < call.decl->parameters.size(); ++i) {
    if (call.decl->parameters[i]->direction == Direction::none)
      entry.arguments.push_back(evaluate(*argument_at(call, i)->value));
  }
  return entry;
}

void Machine::fill_table(const Instance& instance) {
  const Table& table = *instance.decl->table;
  Memory& contents = memory(instance);
  contents.fallback = table.default_action != nullptr ? entry_for(table, *table.default_action)
                                                      : Entry{.action = table.actions.size()};
  const Expr* largest_wins = property_value(table, "largest_priority_wins");
  const Expr* delta_given = property_value(table, "priority_delta");
  const std::int64_t sign = largest_wins == nullptr || evaluate(*largest_wins).number ? 1 : -1;
  const std::int64_t delta =
      delta_given != nullptr ? std::min<Integer>(evaluate(*delta_given).number, INT32_MAX).clamped() : 1;
  // Each entry without a priority of its own ranks just below the one before it.
  std::int64_t priority = sign > 0 ? delta * std::ssize(table.entries) + 1 : delta - 1;
  for (const Table::Entry& written : table.entries) {
    Entry entry = entry_for(table, *written.action.call);
    for (const Expr* label : written.keys) entry.key.push_back(pattern(*label));
    entry.key.resize(table.keys.size(), {0, 0});
    priority =
        written.priority != nullptr ? sign * written.priority->constant->number.clamped() : priority - delta;
    entry.priority = prefix_priority(table, entry.key).value_or(priority);
    // bmv2 numbers const entries from 1, lets @priority replace that number, and prefers the lowest.
    if (const Annotation* note = find_annotation(written.action.annotations, "priority");
        note != nullptr && !note->values.empty()) {
      entry.priority =
          std::ssize(table.entries) + 1 - evaluate(*note->values[0].value).number.wrapped(32).clamped();
    }
    contents.entries.add(std::move(entry));
  }
}

// The result's number says whether it hit, and its one part is the action that ran.
Value Machine::apply_table(const Expr& call) {
  const Table& table = *call.decl->table;
  const Instance& instance = *design_.find(call.decl, frame_.instance);
  std::vector<Integer> key;
  key.reserve(table.keys.size());
  for (const Table::Key& part : table.keys) key.push_back(evaluate(*part.value).number);
  const Lookup lookup = lookup_of(table, design_, frame_);
  observer_.did(lookup.search);
  Entry* hit = memory(instance).entries.find(key);
  const Entry& entry = hit != nullptr ? *hit : memory(instance).fallback;
  observer_.took({&instance, call.decl},
                 hit != nullptr ? entry.action : miss_arm(table.actions.size(), entry.action));
  if (hit != nullptr) {
    ++hit->hits.packets;
    hit->hits.bytes += input.whole().size();
    if (lookup.selection) observer_.did(*lookup.selection);
  }
  if (entry.action < table.actions.size()) invoke(*table.actions[entry.action].call, entry.arguments);
  return {.number = hit != nullptr ? 1 : 0, .parts = {{static_cast<std::int64_t>(entry.action)}}};
}

bool Machine::matches(const Case& branch, const Value& key, const Type& type) {
  if (const Decl* set = branch.labels[0]->decl; set != nullptr && set->kind == Decl::Kind::value_set) {
    observer_.did({Operation::value_set, type.max_bits, set->value->constant->number.clamped()});
    std::vector<Integer> numbers;
    flatten(key, numbers);
    return memory(*design_.find(set, frame_.instance)).entries.find(numbers) != nullptr;
  }
  bool all = true;
  bool compared = false;
  for (std::size_t i = 0; i < branch.labels.size(); ++i) {
    const Expr& label = *branch.labels[i];
    if (label.kind == Expr::Kind::any) continue;
    compared = true;
    all &= key.parts[i].parts.empty() ? pattern(label).matches(key.parts[i].number)
                                      : equal(evaluate(label), key.parts[i], type.part(i));
  }
  if (compared) did(Operation::select_case, type.max_bits);
  return all;
}

const Case& Machine::select(const Stmt& stmt) {
  if (stmt.value == nullptr) return stmt.cases[0];
  const Value key = evaluate(*stmt.value);
  const Type& type = type_of(*stmt.value);
  did(Operation::select, type.max_bits);
  const auto chosen =
      std::ranges::find_if(stmt.cases, [&](const Case& branch) { return matches(branch, key, type); });
  observer_.took({frame_.instance, &stmt}, chosen - stmt.cases.begin());
  if (chosen == stmt.cases.end()) stop("NoMatch");
  return *chosen;
}

void Machine::run_states(const Decl& parser) {
  const Decl* state = *std::ranges::find(parser.members, "start", &Decl::name);
  for (std::int64_t steps = 0; state != nullptr; ++steps) {
    if (steps == parser_steps_) stop("ParserTimeout");
    execute(state->body);
    const Case& chosen = select(*state->transition);
    if (chosen.next == "reject") throw Stop();
    state = chosen.state;
  }
}

}  // namespace interlock::p4
