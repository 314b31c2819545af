#include "rules/rule.hpp"

#include <algorithm>

namespace interlock::rules {
namespace {

using sfp::Set;
using sfp::Statement;
using Form = Statement::Form;

constexpr int kAnywhere = 1'000'000;

// How many links away from the member in `slot` a statement may look.
int reach(const Statement& statement, int slot);

int reach(const sfp::Term& term, int slot) { return term.is_path() && term.slot < slot ? kAnywhere : 0; }

int reach_within(const Set& set, int slot) {
  return std::max(set.by ? reach(*set.by, slot) : 0, set.where.empty() ? 0 : reach(set.where[0], slot));
}

int reach(const Statement& statement, int slot) {
  if (statement.is_topological()) return kAnywhere;
  int hops = 0;
  for (const sfp::Term& term : statement.terms) hops = std::max(hops, reach(term, slot));
  for (const Statement& part : statement.parts) hops = std::max(hops, reach(part, slot));
  for (const Set& set : statement.sets) {
    hops = 1 + std::max({hops, reach_within(set, slot), set.anchor ? reach(*set.anchor, slot) : kAnywhere});
  }
  return hops;
}

// `outermost`: the statement's clauses are judged one by one, so those that cannot have changed may be left
// out.
void survey(Rule& rule, const Statement& statement, bool outermost, std::span<const sfp::Name> wired) {
  for (const Set& set : statement.sets) {
    if (set.anchor || statement.is_topological())
      rule.attributes.insert(rule.attributes.end(), wired.begin(), wired.end());
    for (const Statement& condition : set.where) survey(rule, condition, false, wired);
    const bool counted = statement.form == Form::count;
    const int hops = std::max(reach_within(set, set.slot),
                              statement.parts.empty() ? 0 : reach(statement.parts[0], set.slot));
    if (!set.anchor && !statement.is_topological() && hops < kAnywhere &&
        (outermost || (counted && !set.by))) {
      rule.local_sets.push_back({&set, hops, counted});
    }
  }
  for (const Statement& part : statement.parts) survey(rule, part, false, wired);
}

void add_rules(sfp::Name name, const Statement& statement, std::span<const sfp::Name> wired,
               std::vector<Rule>& rules) {
  if (statement.form == Form::at_least && statement.bound == std::ssize(statement.parts)) {
    for (const Statement& part : statement.parts) add_rules(name, part, wired, rules);
    return;
  }
  Rule& rule = rules.emplace_back(Rule{name, &statement});
  sfp::for_each_term(statement, [&](const sfp::Term& term) {
    std::ranges::copy(term.path, std::back_inserter(rule.attributes));
  });
  survey(rule, statement, true, wired);
  if (rule.local_sets.empty() || std::ranges::any_of(rule.local_sets, &Rule::LocalSet::counted)) {
    sfp::for_each_set(statement, [&](const Statement& owner, const Set& set) {
      rule.reads_all_links |= owner.is_topological() || set.source != Set::Source::devices;
    });
  }
  rule.has_local_signals =
      statement.is_topological() && std::ranges::all_of(statement.sets, [](const Set& set) {
        return !set.anchor && reach_within(set, set.slot) == 0;
      });
}

}  // namespace

std::vector<Rule> rules_of(const sfp::Program& program, std::span<const sfp::Name> wired) {
  constexpr std::string_view kOnlyGlobals = "a file of rules holds only `constraint global` blocks";
  if (!program.goals.empty()) program.reject(program.goals[0].statement.place, kOnlyGlobals);
  if (!program.top().attributes.empty()) program.reject(program.top().attributes[0].place, kOnlyGlobals);
  if (!program.bindings.empty()) program.reject(program.bindings[0].place, kOnlyGlobals);
  std::vector<Rule> rules;
  for (const sfp::Constraint& global : program.globals)
    add_rules(global.name, global.statement, wired, rules);
  return rules;
}

}  // namespace interlock::rules
