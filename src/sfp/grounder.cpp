#include "sfp/grounder.hpp"

#include <algorithm>
#include <utility>

namespace interlock::sfp {

Grounder::Grounder(Program& program, World& world, Formula& formula)
    : program_(program),
      world_(world),
      formula_(formula),
      drained_(program.name("drained")),
      up_(program.name("up")),
      status_(program.name("status")),
      link_status_(program.name("LINK_STATUS")) {}

void Grounder::bind(int slot, Object object) {
  if (std::ssize(bindings) <= slot) bindings.resize(slot + 1);
  bindings[slot] = object;
}

Value Grounder::start(const Term& term) const {
  if (!term.is_path()) return term.literal;
  return value_of(term.slot == kUnbound ? 0 : bindings[term.slot]);
}

Reading Grounder::step(Value owner, Name attribute) {
  if (is_object(owner)) return world_.read(object_of(owner), attribute);
  return {program_.values.member(owner, program_.spelling(attribute))};
}

// The formula for body(value), whichever value the reading has.
template <typename Body>
Node Grounder::split(const Reading& reading, const Body& body) {
  if (reading.variable == kFixed) return body(reading.value);
  std::vector<Node> bodies;
  bodies.reserve(reading.values.size());
  for (const Value value : reading.values) bodies.push_back(body(value));
  return combine(reading.variable, bodies);
}

Node Grounder::combine(Variable variable, std::vector<Node>& bodies) {
  const auto always = std::ranges::count(bodies, kTrue);
  const auto never = std::ranges::count(bodies, kFalse);
  if (std::ranges::count(bodies, bodies[0]) == std::ssize(bodies)) return bodies[0];
  bool choices = style == Style::choices;
  if (always + never == std::ssize(bodies)) choices = never > 1 && (choices || always <= never);

  Fact fact = formula_.first_fact(variable);
  for (Node& body : bodies) {
    body = choices ? formula_.both(atom_of(fact), body) : formula_.either(formula_.denial_of(fact), body);
    ++fact;
  }
  return choices ? formula_.any(bodies) : formula_.all(bodies);
}

// The formula for leaf(reading), where the reading is of the path's last attribute.
template <typename Leaf>
Node Grounder::follow(Value from, std::span<const Name> path, const Leaf& leaf) {
  if (path.empty()) return leaf(Reading{from});
  const Reading reading = step(from, path[0]);
  if (path.size() == 1) return leaf(reading);
  return split(reading, [&](Value value) { return follow(value, path.subspan(1), leaf); });
}

Node Grounder::relate(const Reading& left, Relation relation, const Reading& right) {
  const Values& values = program_.values;
  if (left.variable == kFixed && right.variable == kFixed) {
    return constant(values.related(left.value, relation, right.value));
  }
  const bool equality = relation == Relation::equal || relation == Relation::unequal;
  if (equality && left.variable == kFixed) return relate(right, relation, left);
  if (equality && left.sorted && right.variable == kFixed && right.value != Value::undefined) {
    const auto has = [&](Value value) {
      const auto found = std::ranges::lower_bound(left.values, value);
      if (found == left.values.end() || *found != value) return kFalse;
      return atom_of(formula_.first_fact(left.variable) + (found - left.values.begin()));
    };
    const Node equal = formula_.either(has(right.value), has(values.twin(right.value)));
    return relation == Relation::equal ? equal : formula_.negation(equal);
  }
  if (left.variable == kFixed)
    return split(right, [&](Value value) { return relate(left, relation, {value}); });
  return split(left, [&](Value value) { return relate({value}, relation, right); });
}

Node Grounder::relate(const Term& left, Relation relation, const Term& right) {
  // A bound that is written as a number is no version, however the inventory spells the value.
  Values& values = program_.values;
  if (relation >= Relation::less && relation <= Relation::at_least &&
      values.kind(right.literal) == Kind::number) {
    const auto within = [&](Value value) {
      const bool holds = values.related(values.as_number(value), relation, right.literal);
      if (ambiguities != nullptr && holds != values.related(value, relation, right.literal) &&
          values.text(right.literal).find('.') != std::string::npos)
        ambiguities->emplace(&right, value);
      return constant(holds);
    };
    return follow(start(left), left.path, [&](const Reading& reading) { return split(reading, within); });
  }
  return follow(start(left), left.path, [&](const Reading& a) {
    return follow(start(right), right.path, [&](const Reading& b) { return relate(a, relation, b); });
  });
}

Node Grounder::comparison(const Statement& statement) {
  const std::vector<Term>& terms = statement.terms;
  const bool denied = statement.form == Statement::Form::none_of;
  const Relation relation = denied ? Relation::unequal : statement.relation;
  if (terms.size() == 2) return relate(terms[0], relation, terms[1]);

  std::vector<Node> options;
  Node defined = kTrue;  // An option that runs through null makes the whole comparison false.
  for (const Term& option : std::span(terms).subspan(1)) {
    options.push_back(relate(terms[0], relation, option));
    if (option.path.size() < 2) continue;
    defined =
        formula_.both(defined, follow(start(option), option.path, [](const Reading& reading) {
                        return constant(reading.variable != kFixed || reading.value != Value::undefined);
                      }));
  }
  return formula_.both(defined, denied ? formula_.all(options) : formula_.any(options));
}

Node Grounder::test(Object object, Name attribute, const std::function<bool(Value)>& passes) {
  return split(world_.read(object, attribute), [&](Value value) { return constant(passes(value)); });
}

Node Grounder::threshold(const Statement& statement) {
  std::int64_t need = statement.bound;
  std::int64_t spare = std::ssize(statement.parts) - need;
  std::vector<Node> open;
  for (const Statement& part : statement.parts) {
    if (need <= 0 || spare < 0) break;
    const Node node = condition(part);
    need -= node == kTrue ? 1 : 0;
    spare -= node == kFalse ? 1 : 0;
    if (!is_constant(node)) open.push_back(node);
  }
  return formula_.at_least(need, open);
}

// Negation turns each style into the other.
Node Grounder::opposite(const Statement& statement) {
  const Style outer = std::exchange(style, style == Style::choices ? Style::conditions : Style::choices);
  const Node node = condition(statement);
  style = outer;
  return formula_.negation(node);
}

Node Grounder::condition(const Statement& statement) {
  using enum Statement::Form;
  if (statement.form == compare || statement.form == none_of) return comparison(statement);
  if (statement.form == at_least) return threshold(statement);
  if (statement.form == negation) return opposite(statement.parts[0]);
  std::vector<Node> clauses;
  for_each_clause(statement, [&](const Clause& clause) {
    if (!clause.implied) clauses.push_back(condition(clause));
  });
  return formula_.all(clauses);
}

Node Grounder::condition(const Clause& clause) {
  return formula_.either(clause.excuse, clause.topology ? formula_.topological(clause.topology, clause.inputs)
                                                        : formula_.at_least(clause.need, clause.inputs));
}

std::vector<Grounder::Case> Grounder::cases(const Term& term, bool but_last) {
  std::vector<Case> found = {{kTrue, start(term)}};
  for (const Name attribute : std::span(term.path).first(term.path.size() - (but_last ? 1 : 0))) {
    for (std::size_t i = 0, owners = found.size(); i < owners; ++i) {
      const Case owner = found[i];
      const Reading reading = step(owner.value, attribute);
      found[i].value = reading.value;
      for (std::size_t k = 0; k < reading.values.size(); ++k) {
        const Node when = formula_.both(owner.when, atom_of(formula_.first_fact(reading.variable) + k));
        (k == 0 ? found[i] : found.emplace_back()) = {when, reading.values[k]};
      }
    }
  }
  return found;
}

}  // namespace interlock::sfp
