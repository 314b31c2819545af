#pragma once

#include <array>
#include <functional>
#include <unordered_map>
#include <vector>

#include "sfp/world.hpp"

namespace interlock::sfp {

// A part of a constraint that holds or is broken by itself: a statement of a block, a member of a `forall`, a
// group of a count. It holds if `excuse` does, or `need` of the inputs, or else the topology over them.
struct Clause {
  const Statement* statement = nullptr;
  std::vector<Object> subjects;  // What the enclosing `forall`s stand for.
  Value group = Value::undefined;
  Node excuse = kFalse;
  std::int64_t need = 1;
  std::vector<Node> inputs;
  std::shared_ptr<const Topology> topology;

  // Of a count: its members, and those that the world left out.
  struct Member {
    Object object;
    Node belongs;
    Node counted;
  };
  std::vector<Member> members;
  Tally others;
  bool upper = false;  // The clause bounds the count from above.

  // It holds whenever the clause before it does, and only says how that one, once broken, can get worse.
  bool implied = false;
};

// Turns statements about a world into formulas. What cannot change is folded away, so about a world with no
// variables it simply evaluates them.
class Grounder {
 public:
  // How a path through a changing reference is put: "if it is a, then ...; and if b, ...", which keeps
  // constraints small and apart, or "it is a and ...; or b and ...", which shows how to reach a goal.
  enum class Style { conditions, choices };

  Grounder(Program& program, World& world, Formula& formula);

  Style style = Style::conditions;
  std::vector<Object> bindings = {0};  // By slot.

  // If set, gets each bound with a decimal point that met a text for which it would have given the other
  // answer as a version, and that text.
  std::unordered_map<const Term*, Value>* ambiguities = nullptr;

  Node condition(const Statement& statement);
  void for_each_clause(const Statement& statement, const std::function<void(const Clause&)>& visit);
  Node condition(const Clause& clause);

  // Each value that a term may have, and when. `but_last` stops a path at the owner of its last attribute.
  struct Case {
    Node when;
    Value value;
  };
  std::vector<Case> cases(const Term& term, bool but_last = false);

  // The members of a counted set, by group. A set without `by` has the one group `undefined`.
  using Groups = std::vector<std::pair<Value, std::vector<Clause::Member>>>;
  Groups groups(const Set& set, std::span<const Object> members);

  // The inputs that a device or a link gives to a topological statement.
  std::array<Node, Topology::kPerDevice> device_signals(const Statement& statement, Object device);
  Node link_signal(Object link);

  // The attributes that those two read, beside the statement's own.
  std::array<Name, 4> topological_attributes() const { return {drained_, up_, status_, link_status_}; }

 private:
  using Visit = std::function<void(const Clause&)>;

  struct Candidate {
    Object object;
    Node present;
  };

  void bind(int slot, Object object);
  Value start(const Term& term) const;
  Reading step(Value owner, Name attribute);

  template <typename Leaf>
  Node follow(Value from, std::span<const Name> path, const Leaf& leaf);
  template <typename Body>
  Node split(const Reading& reading, const Body& body);
  Node combine(Variable variable, std::vector<Node>& bodies);
  Node relate(const Reading& left, Relation relation, const Reading& right);
  Node relate(const Term& left, Relation relation, const Term& right);
  Node comparison(const Statement& statement);
  Node threshold(const Statement& statement);
  Node opposite(const Statement& statement);
  Node test(Object object, Name attribute, const std::function<bool(Value)>& passes);

  // grounder_sets.cpp
  std::vector<Candidate> candidates(const Set& set);
  Groups group(const Set& set, const std::vector<Candidate>& candidates);
  Node selects(const Set& set, Object member);
  void split_alternatives(const Statement& statement, Clause& context, const Visit& visit);
  void split_clauses(const Statement& statement, Clause& context, const Visit& visit);
  void count_clauses(const Statement& statement, const Clause& context, const Visit& visit);
  void bound_count(Clause& clause, bool upper, bool strict);
  void bound_share(Clause& clause, bool strict);
  void wire(Clause& clause);
  Node in_set(const Set& set, Object device);

  Program& program_;
  World& world_;
  Formula& formula_;
  Name drained_, up_, status_, link_status_;
};

}  // namespace interlock::sfp
