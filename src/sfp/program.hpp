#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/files.hpp"
#include "region/region.hpp"
#include "sfp/value.hpp"

// SFp as it is written. docs/sfp.md gives the grammar.

namespace interlock::sfp {

// An identifier, by its number in a Program.
using Name = std::uint32_t;
inline constexpr Name kNoName = 0;

struct Place {
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
};

// Each bound name has a slot: `$this` the first, then an action's parameters, then the names of enclosing
// sets.
inline constexpr int kUnbound = -1;

// A literal, or a path such as $pc1.refer.running.
struct Term {
  Place place;
  Value literal = Value::undefined;
  int slot = kUnbound;     // Where a path starts. Unbound, it starts at the top level.
  std::vector<Name> path;  // The attributes that it follows from there.

  bool is_path() const { return literal == Value::undefined; }
};

struct Statement;

// `d in devices "spine.*" by $d.pod where $d.drained false`.
struct Set {
  enum class Source { devices, links, neighbors, objects };

  Place place;
  Source source = Source::devices;
  int slot = 0;
  std::optional<region::Region> region;  // Of devices, of both ends of links, or of neighbours.
  Name type = kNoName;                   // Of objects.
  std::optional<Term> anchor;            // Whose neighbours.
  std::optional<Term> by;
  std::vector<Statement> where;  // One or none.
};

struct Statement {
  enum class Form {
    compare,    // terms[0] is in `relation` to one of the other terms.
    none_of,    // terms[0] is defined, and equals none of the others.
    at_least,   // `bound` of the parts hold. Blocks, `and`, `or` and `if` come to this.
    negation,   // Of parts[0].
    for_all,    // parts[0], for each member of sets[0].
    count,      // The size of sets[0] is in `relation` to `bound`.
    connected,  // Among sets[0], or from each of sets[0] to sets[1].
    paths,      // At least `bound` disjoint ones, from each of sets[0] to sets[1].
    capacity,   // At least `bound` percent, from each of sets[0] to sets[1].
  };

  Place place;
  Form form = Form::compare;
  Relation relation = Relation::equal;
  bool percent = false;
  std::int64_t bound = 0;
  std::vector<Term> terms;
  std::vector<Statement> parts;
  std::vector<Set> sets;

  bool is_topological() const { return form >= Form::connected; }
};

// A device function with its arguments: `restart(unit $this.name)`.
struct Call {
  Name function = kNoName;
  std::vector<std::pair<Name, Term>> arguments;
};

struct Action {
  struct Parameter {
    Place place;
    Name name;
    Name type;
  };
  struct Effect {
    Term target;
    Term value;
  };

  Name name = kNoName;
  std::vector<Parameter> parameters;
  std::vector<Statement> precondition;
  std::vector<Effect> postcondition;
  std::vector<Call> calls;
};

// The body of a class, of an object or of the top level. It overrides what its base declares.
struct Frame {
  struct Attribute {
    Place place;
    Name name = kNoName;
    Term value;
    Name referent = kNoName;        // From `as *Class`.
    const Frame* object = nullptr;  // From `as Class {...}`.
  };

  // An attribute that a read-only function reads off the device.
  struct Reading {
    Place place;
    Name attribute;
    Call call;
  };

  Name name = kNoName;  // Of a class.
  const Frame* base = nullptr;
  std::vector<Attribute> attributes;
  std::vector<Action> actions;
  std::vector<Reading> readings;

  bool extends(const Frame* other) const {
    return this == other || (base != nullptr && base->extends(other));
  }
};

// `devices "spine.*" as Router`.
struct Binding {
  Place place;
  region::Region region;
  const Frame* frame;
};

// One statement of a `constraint` block.
struct Constraint {
  Name name = kNoName;
  Statement statement;
  bool is_rule = false;  // One of a workspace's rules, which may stay broken if it gets no worse.
};

// All that a set of files declares.
class Program {
 public:
  struct Source {
    Path path;
    std::string text;
  };

  Program();
  Program(const Program&) = delete;

  Name name(std::string_view spelling);
  const std::string& spelling(Name name) const { return names_[name]; }
  std::size_t name_count() const { return names_.size(); }

  // Returns the file's number, for places.
  std::uint32_t add_source(Path path, std::string text);
  std::string_view source(std::uint32_t file) const { return sources_[file].text; }
  const std::deque<Source>& sources() const { return sources_; }

  // Throws an `input` error with the file, the line and a caret.
  [[noreturn]] void reject(Place place, std::string_view message) const;

  // "task.sfp:12", and the text there, on one short line.
  std::string position(Place place) const;
  std::string excerpt(Place place) const;

  Frame& top() { return frames.front(); }
  const Frame& top() const { return frames.front(); }

  Path folder;  // If set, messages name files from here.
  Values values;
  std::deque<Frame> frames;
  std::unordered_map<Name, const Frame*> classes;
  std::vector<Binding> bindings;
  std::vector<Constraint> goals;
  std::vector<Constraint> globals;

 private:
  std::string file_name(Place place) const;

  std::deque<std::string> names_;
  std::unordered_map<std::string_view, Name> by_spelling_;
  std::deque<Source> sources_;
};

// Calls visit(term) for each term within a statement.
template <typename Visit>
void for_each_term(const Statement& statement, const Visit& visit) {
  for (const Term& term : statement.terms) visit(term);
  for (const Statement& part : statement.parts) for_each_term(part, visit);
  for (const Set& set : statement.sets) {
    if (set.anchor) visit(*set.anchor);
    if (set.by) visit(*set.by);
    for (const Statement& condition : set.where) for_each_term(condition, visit);
  }
}

// Calls visit(owner, set) for each set within a statement.
template <typename Visit>
void for_each_set(const Statement& statement, const Visit& visit) {
  for (const Statement& part : statement.parts) for_each_set(part, visit);
  for (const Set& set : statement.sets) {
    visit(statement, set);
    for (const Statement& condition : set.where) for_each_set(condition, visit);
  }
}

}  // namespace interlock::sfp
