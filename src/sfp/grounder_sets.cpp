// The part of the Grounder that deals with sets: quantifiers, counts and conditions on the topology.

#include <algorithm>
#include <map>
#include <numeric>

#include "base/plain_text.hpp"
#include "sfp/grounder.hpp"

namespace interlock::sfp {
namespace {

using Form = Statement::Form;

void add_input(Clause& clause, Node input, std::int64_t weight) {
  if (input == kTrue) clause.need -= weight;
  if (!is_constant(input)) clause.inputs.insert(clause.inputs.end(), weight, input);
}

Topology::Demand demand_of(const Statement& statement) {
  if (statement.form == Form::paths) return Topology::Demand::paths;
  if (statement.form == Form::capacity) return Topology::Demand::capacity;
  return statement.sets.size() == 1 ? Topology::Demand::mutual : Topology::Demand::reach;
}

// Whether a statement that is false can get worse.
bool has_degrees(const Statement& statement) {
  if (statement.form == Form::count || statement.is_topological()) return true;
  if (statement.form == Form::for_all) return true;
  if (statement.form == Form::negation) return statement.parts[0].form == Form::count;
  if (statement.form != Form::at_least) return false;
  return (statement.bound > 1 && statement.bound < std::ssize(statement.parts)) ||
         std::ranges::any_of(statement.parts, has_degrees);
}

}  // namespace

std::vector<Grounder::Candidate> Grounder::candidates(const Set& set) {
  std::vector<Candidate> found;
  if (set.source != Set::Source::neighbors) {
    for (const Object member : world_.members(set)) found.push_back({member, world_.exists(member)});
    return found;
  }
  std::map<Object, Node> neighbors;
  for (const Case& anchor : cases(*set.anchor)) {
    if (!is_object(anchor.value)) continue;
    for (const auto& [link, device] : world_.links_at(object_of(anchor.value))) {
      if (set.region && !set.region->contains(world_.name(device))) continue;
      Node& joined = neighbors.try_emplace(device, kFalse).first->second;
      joined = formula_.either(joined, formula_.both(anchor.when, link_signal(link)));
    }
  }
  for (const auto& [device, joined] : neighbors)
    found.push_back({device, formula_.both(joined, world_.exists(device))});
  return found;
}

Node Grounder::selects(const Set& set, Object member) {
  bind(set.slot, member);
  return set.where.empty() ? kTrue : condition(set.where[0]);
}

void Grounder::for_each_clause(const Statement& statement, const Visit& visit) {
  Clause context;
  split_clauses(statement, context, visit);
}

void Grounder::split_alternatives(const Statement& statement, Clause& context, const Visit& visit) {
  const Node outer = context.excuse;
  for (const Statement& part : statement.parts) {
    if (!has_degrees(part)) continue;
    Node excuse = outer;  // Each alternative is excused by the others.
    for (const Statement& other : statement.parts) {
      if (&other != &part) excuse = formula_.either(excuse, condition(other));
    }
    if (excuse == kTrue) break;
    context.excuse = excuse;
    split_clauses(part, context, visit);
  }
  context.excuse = outer;
}

void Grounder::split_clauses(const Statement& statement, Clause& context, const Visit& visit) {
  if (statement.form == Form::at_least && statement.bound == std::ssize(statement.parts)) {
    for (const Statement& part : statement.parts) split_clauses(part, context, visit);
    return;
  }
  if (statement.form == Form::for_all) {
    const Node outer = context.excuse;
    for (const auto [member, present] : candidates(statement.sets[0])) {
      const Node chosen = formula_.both(present, selects(statement.sets[0], member));
      if (chosen == kFalse) continue;
      context.excuse = formula_.either(outer, formula_.negation(chosen));
      context.subjects.push_back(member);
      split_clauses(statement.parts[0], context, visit);
      context.subjects.pop_back();
    }
    context.excuse = outer;
    return;
  }
  if (statement.form == Form::at_least && statement.bound == 1 && has_degrees(statement)) {
    return split_alternatives(statement, context, visit);
  }
  context.statement = &statement;
  if (statement.form == Form::count) return count_clauses(statement, context, visit);
  Clause clause = context;
  if (statement.is_topological()) {
    wire(clause);
  } else if (statement.form == Form::at_least && statement.bound > 1) {
    clause.need = statement.bound;
    for (const Statement& part : statement.parts) clause.inputs.push_back(condition(part));
  } else {
    clause.inputs = {condition(statement)};
  }
  visit(clause);
  if (statement.form != Form::negation || !has_degrees(statement)) return;

  // Some group must fail the count. Until one does, each is held to the opposite bound.
  clause.statement = statement.parts.data();
  clause.excuse = formula_.either(clause.excuse, clause.inputs[0]);
  clause.implied = true;
  if (clause.excuse != kTrue) count_clauses(statement.parts[0], clause, visit);
}

Grounder::Groups Grounder::groups(const Set& set, std::span<const Object> members) {
  std::vector<Candidate> listed;
  for (const Object member : members) listed.push_back({member, world_.exists(member)});
  return group(set, listed);
}

Grounder::Groups Grounder::group(const Set& set, const std::vector<Candidate>& candidates) {
  Groups found;
  std::unordered_map<Value, std::size_t> positions;
  if (!set.by) found.emplace_back().first = Value::undefined;
  for (const auto [member, present] : candidates) {
    if (present == kFalse) continue;
    const Node chosen = selects(set, member);
    if (!set.by) {
      found[0].second.push_back({member, present, formula_.both(present, chosen)});
      continue;
    }
    for (const auto [when, value] : cases(*set.by)) {
      if (value == Value::undefined || value == Value::null) continue;
      const Value key = std::min(value, program_.values.twin(value));
      const auto [position, fresh] = positions.try_emplace(key, found.size());
      if (fresh) found.emplace_back().first = key;
      std::vector<Clause::Member>& group = found[position->second].second;
      if (group.empty() || group.back().object != member) group.push_back({member, kFalse, kFalse});
      group.back().belongs = formula_.either(group.back().belongs, formula_.both(present, when));
      group.back().counted = formula_.both(group.back().belongs, chosen);
    }
  }
  return found;
}

void Grounder::count_clauses(const Statement& statement, const Clause& context, const Visit& visit) {
  using enum Relation;
  const Set& set = statement.sets[0];
  const Relation relation = context.implied ? opposite_of(statement.relation) : statement.relation;
  const bool holds_of_none =
      relation == at_most || (relation == less && !statement.percent && statement.bound > 0);
  for (auto& [key, members] : group(set, candidates(set))) {
    Clause clause = context;
    clause.group = key;
    clause.members = std::move(members);
    clause.others = world_.others(set, key);
    if (set.by && clause.others.members == 0 && !holds_of_none && !context.implied) {
      std::vector<Node> absent;  // A group exists only while it has a member.
      absent.reserve(clause.members.size());
      for (const Clause::Member& member : clause.members) absent.push_back(formula_.negation(member.belongs));
      clause.excuse = formula_.either(clause.excuse, formula_.all(absent));
    }
    if (relation == equal || relation == unequal) {
      bound_count(clause, true, relation == unequal);
      if (relation == equal) visit(clause);
      if (relation == unequal) clause.excuse = condition(clause);
    }
    bound_count(clause, relation == less || relation == at_most,
                relation == less || relation == greater || relation == unequal);
    visit(clause);
  }
}

void Grounder::bound_count(Clause& clause, bool upper, bool strict) {
  clause.upper = upper;
  clause.inputs.clear();
  const std::int64_t size = std::ssize(clause.members);
  std::int64_t bound = clause.statement->bound;
  if (clause.statement->percent) {
    const auto certain = [](const Clause::Member& member) { return member.belongs == kTrue; };
    if (!std::ranges::all_of(clause.members, certain)) return bound_share(clause, strict);
    bound = (bound * (size + clause.others.members) + (upper == strict ? 99 : 0)) / 100;
  }
  bound -= clause.others.counted;
  clause.need = (upper ? size - bound : bound) + (strict ? 1 : 0);
  for (const Clause::Member& member : clause.members) {
    add_input(clause, upper ? formula_.negation(member.counted) : member.counted, 1);
  }
}

// A share of a group whose size may change. With a share of p%, each member that counts puts the group 100 -
// p points ahead, and each that does not, p behind. An input is repeated to give it weight.
void Grounder::bound_share(Clause& clause, bool strict) {
  const std::int64_t share = clause.statement->bound;
  const std::int64_t unit = std::gcd(share, 100);
  const std::int64_t ahead = (100 - share) / unit;
  const std::int64_t behind = share / unit;
  const std::int64_t lead = (ahead + behind) * clause.others.counted - behind * clause.others.members;
  const std::int64_t size = std::ssize(clause.members);
  clause.need = (clause.upper ? ahead * size + lead : behind * size - lead) + (strict ? 1 : 0);
  for (const Clause::Member& member : clause.members) {
    const Node uncounted = formula_.negation(member.counted);
    const Node lagging = formula_.both(member.belongs, uncounted);
    add_input(clause, clause.upper ? uncounted : member.counted, ahead);
    add_input(clause, clause.upper ? lagging : formula_.negation(lagging), behind);
  }
}

Node Grounder::link_signal(Object link) {
  const Values& values = program_.values;
  const auto spells = [&](Value value, std::string_view word) {
    return value > Value::null && !is_object(value) && lower_case(values.text(value)) == word;
  };
  return formula_.all(std::array{
      world_.exists(link), test(link, up_, [&](Value value) { return !spells(value, "false"); }),
      test(link, drained_, [&](Value value) { return !spells(value, "true"); }),
      test(link, status_, [&](Value value) { return !spells(value, "down"); }),
      test(link, link_status_, [&](Value value) { return value <= Value::null || spells(value, "up"); })});
}

Node Grounder::in_set(const Set& set, Object device) {
  if (set.source != Set::Source::neighbors)
    return world_.includes(set, device) ? selects(set, device) : kFalse;
  const std::vector<Candidate> neighbors = candidates(set);
  const auto found = std::ranges::find(neighbors, device, &Candidate::object);
  return found == neighbors.end() ? kFalse : formula_.both(found->present, selects(set, device));
}

std::array<Node, Topology::kPerDevice> Grounder::device_signals(const Statement& statement, Object device) {
  const auto undrained = [&](Value value) {
    return !program_.values.related(value, Relation::equal, Value::yes);
  };
  const Node up = formula_.both(world_.exists(device), test(device, drained_, undrained));
  const Node source = formula_.both(up, in_set(statement.sets[0], device));
  const Node target =
      statement.sets.size() == 2 ? formula_.both(up, in_set(statement.sets[1], device)) : kFalse;
  return {up, formula_.negation(source), target};
}

void Grounder::wire(Clause& clause) {
  const Statement& statement = *clause.statement;
  std::shared_ptr<const Wiring> wiring = world_.wiring();
  std::vector<bool> targets;
  for (const Object device : wiring->devices) {
    for (const Node signal : device_signals(statement, device)) clause.inputs.push_back(signal);
    if (statement.form == Form::capacity) targets.push_back(in_set(statement.sets[1], device) != kFalse);
  }
  for (const Wiring::Link& link : wiring->links) clause.inputs.push_back(link_signal(link.object));
  clause.topology =
      std::make_shared<Topology>(std::move(wiring), demand_of(statement), statement.bound, targets);
}

}  // namespace interlock::sfp
