#include <algorithm>
#include <set>

#include "p4/check/checker.hpp"

namespace interlock::p4 {

bool always_returns(const Stmt& stmt) {
  const auto returns = [](const Stmt* inner) { return inner != nullptr && always_returns(*inner); };
  switch (stmt.kind) {
    case Stmt::Kind::return_from:
      return true;
    case Stmt::Kind::block:
      return std::ranges::any_of(stmt.statements, returns);
    case Stmt::Kind::conditional:
      if (stmt.value->constant != nullptr)
        return returns(stmt.value->constant->number ? stmt.body : stmt.otherwise);
      return returns(stmt.body) && returns(stmt.otherwise);
    case Stmt::Kind::switch_on:
      return !stmt.cases.empty() && stmt.cases.back().labels[0]->kind == Expr::Kind::any &&
             stmt.cases.back().body != nullptr && std::ranges::all_of(stmt.cases, [&](const Case& c) {
               return c.body == nullptr || returns(c.body);
             });
    default:
      return false;
  }
}

void Checker::statements(Stmt& block) {
  for (Stmt* inner : block.statements) statement(*inner);
}

void Checker::statement(Stmt& stmt) {
  using enum Stmt::Kind;
  if (in_parser() && context_.callable == nullptr && stmt.kind > conditional)
    reject(stmt.at, "this statement cannot stand in a parser");
  switch (stmt.kind) {
    case block: {
      const Scope scope(*this);
      return statements(stmt);
    }
    case declaration:
      return Checker::declaration(*stmt.decl);
    case assignment:
      return Checker::assignment(stmt);
    case call:
      expression(*stmt.value);
      return;
    case conditional:
      condition(stmt.value);
      statement(*stmt.body);
      if (stmt.otherwise != nullptr) statement(*stmt.otherwise);
      return;
    case switch_on:
      return switch_statement(stmt);
    case loop:
      return Checker::loop(stmt);
    case loop_over:
      return Checker::loop_over(stmt);
    default:
      return jump(stmt);
  }
}

void Checker::assignment(Stmt& stmt) {
  const Type& type = expression(*stmt.target);
  if (!stmt.target->writable) reject(stmt.target->at, "{} cannot be written to", text_of(*stmt.target));
  if (stmt.op == Op::none) return expect(stmt.value, type);
  Expr* result = program_.tree.add(Expr::Kind::binary, stmt.at);
  result->op = stmt.op;
  result->operands = {stmt.target, stmt.value};
  expression(*result);
  stmt.value = result->operands[1];
  convert(result, type);
}

void Checker::jump(Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::exit) {
    if (in(Decl::Kind::function)) reject(stmt.at, "a function cannot exit");
  } else if (stmt.kind != Stmt::Kind::return_from) {
    if (!context_.in_loop) reject(stmt.at, "this statement belongs in a loop");
  } else if (in(Decl::Kind::function) && !context_.callable->type->is(Type::Kind::none)) {
    if (stmt.value == nullptr)
      reject(stmt.at, "this must return a value of type {}", text_of(*context_.callable->type));
    expect(stmt.value, *context_.callable->type);
  } else if (stmt.value != nullptr) {
    reject(stmt.value->at, "no value can be returned here");
  }
}

// The label of an action becomes a constant: its place in the table's list.
void Checker::switch_label(Expr*& label, const Type& subject) {
  if (!subject.is(Type::Kind::action_run)) {
    expect(label, subject);
    if (label->constant == nullptr) reject(label->at, "a label must be a constant");
    return;
  }
  const Table& table = *subject.decl->table;
  const std::size_t place = table.index_of(
      label->kind == Expr::Kind::name ? &find(label->text, label->global, label->at) : nullptr);
  if (place == table.actions.size())
    reject(label->at, "{} is not an action of {}", text_of(*label), subject.decl->name);
  label->type = &subject;
  fold(*label, {static_cast<std::int64_t>(place)});
}

void Checker::switch_statement(Stmt& stmt) {
  using enum Type::Kind;
  const Type& subject = expression(*stmt.value);
  if (!subject.underlying().is(action_run, bits, integer, enumeration, error))
    reject(stmt.value->at, "there is no switch on {}", text_of(subject));
  std::set<Integer> seen;
  for (Case& branch : stmt.cases) {
    if (branch.labels[0]->kind == Expr::Kind::any) {
      if (&branch != &stmt.cases.back()) reject(branch.at, "default must be the last label");
    } else {
      switch_label(branch.labels[0], subject);
      if (!seen.insert(branch.labels[0]->constant->number).second)
        reject(branch.at, "this label is given twice");
    }
    if (branch.body != nullptr) statement(*branch.body);
  }
}

void Checker::loop(Stmt& stmt) {
  const Scope scope(*this);
  statements(stmt);
  condition(stmt.value);
  statement(*stmt.otherwise);
  context_.in_loop = true;
  statement(*stmt.body);
}

void Checker::loop_over(Stmt& stmt) {
  const Scope scope(*this);
  const Type& type = *resolve(*stmt.decl->type_name);
  if (stmt.value->kind == Expr::Kind::range) {
    simple_keyset(stmt.value, type);
  } else {
    const Type& given = expression(*stmt.value);
    if (!given.is(Type::Kind::stack) || !same(*given.element, type)) {
      convert(stmt.value, *make(stmt.at, {.kind = Type::Kind::list, .element = &type}));
    }
  }
  declaration(*stmt.decl);
  context_.in_loop = true;
  statement(*stmt.body);
}

void Checker::select(Stmt& stmt) {
  using enum Type::Kind;
  std::vector<Expr*>& keys = stmt.value->operands;
  if (keys.size() == 1 && keys[0]->kind == Expr::Kind::list && !keys[0]->operands.empty())
    keys = std::vector(keys[0]->operands);
  expression(*stmt.value);
  for (const Expr* key : keys) {
    const Type& type = key->type->underlying();
    if (!type.is(bits, integer, boolean, enumeration, error, tuple) || contains(type, varbit) ||
        contains(type, structure) || contains(type, header)) {
      reject(key->at, "there is no select on {}", text_of(*key->type));
    }
  }
  for (Case& branch : stmt.cases) keyset(branch.labels, keys, branch.labels[0]->at);
}

void Checker::states(Decl& parser) {
  std::map<std::string_view, Decl*> states;
  for (Decl* state : parser.members) {
    if (state->kind != Decl::Kind::state) continue;
    if (state->name == "accept" || state->name == "reject")
      reject(state->at, "the state {} is built in", state->name);
    define(*state);
    states.emplace(state->name, state);
  }
  if (!states.contains("start")) reject(parser.at, "{} has no state start", parser.name);
  for (Decl* state : std::vector(parser.members)) {
    if (state->kind != Decl::Kind::state) continue;
    const Scope scope(*this);
    annotations(state->annotations);
    statements(*state->body);
    if (state->transition->value != nullptr) select(*state->transition);
    for (Case& branch : state->transition->cases) {
      if (branch.next == "accept" || branch.next == "reject") continue;
      const auto next = states.find(branch.next);
      if (next == states.end()) reject(branch.at, "{} has no state {}", parser.name, branch.next);
      branch.state = next->second;
    }
  }
}

}  // namespace interlock::p4
