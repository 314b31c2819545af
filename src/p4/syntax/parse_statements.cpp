#include "p4/syntax/parser.hpp"

namespace interlock::p4 {

// Two names in a row can only be a declaration, even if the first is no known type.
bool Parser::at_variable() const {
  return at_whole_type() || (peek().kind == Token::Kind::word && peek(1).kind == Token::Kind::word);
}

Stmt* Parser::block() {
  const Level level(*this);
  annotations();
  Stmt* stmt = tree_.add(Stmt::Kind::block, here());
  expect("{");
  while (!accept("}")) stmt->statements.push_back(statement_or_declaration());
  return stmt;
}

Stmt* Parser::statement_or_declaration() {
  Annotations notes = annotations();
  if (!at("const") && !at_variable()) return statement();
  Stmt* stmt = nullptr;
  if (at("const")) {
    stmt = tree_.add(Stmt::Kind::declaration, take().at);
    stmt->decl = variable(Decl::Kind::constant, type());
  } else {
    stmt = variable_or_simple_statement();
  }
  if (stmt->decl != nullptr) stmt->decl->annotations = std::move(notes);
  expect(";");
  return stmt;
}

Stmt* Parser::variable_or_simple_statement() {
  annotations();
  if (!at_variable()) return simple_statement();
  TypeName* declared = type();
  if (at(".")) return simple_statement(postfix(after_type(declared)));
  if (at("(")) source_.reject(declared->at, "an instance cannot be declared among statements");
  Stmt* stmt = tree_.add(Stmt::Kind::declaration, declared->at);
  stmt->decl = variable(Decl::Kind::variable, declared);
  return stmt;
}

Stmt* Parser::statement() {
  annotations();
  if (at("{")) return block();
  const Level level(*this);
  if (at("if")) return conditional();
  if (at("switch")) return switch_statement();
  if (at("for")) return loop();
  Stmt* stmt = nullptr;
  for (const auto& [word, kind] : {std::pair{"return", Stmt::Kind::return_from},
                                   {"exit", Stmt::Kind::exit},
                                   {"break", Stmt::Kind::leave_loop},
                                   {"continue", Stmt::Kind::next_iteration}}) {
    if (stmt == nullptr && at(word)) stmt = tree_.add(kind, take().at);
  }
  if (stmt == nullptr) {
    stmt = at(";") ? tree_.add(Stmt::Kind::block, here()) : simple_statement();
  } else if (stmt->kind == Stmt::Kind::return_from && !at(";")) {
    stmt->value = expression();
  }
  expect(";");
  return stmt;
}

Stmt* Parser::simple_statement(Expr* first) {
  if (first == nullptr && peek().kind != Token::Kind::word && !at(".") && !at("(") && !at("this")) {
    expected("a statement");
  }
  Stmt* stmt = tree_.add(Stmt::Kind::assignment, first != nullptr ? first->at : here());
  if (first == nullptr) first = postfix(primary());
  if (first->kind == Expr::Kind::call) {
    stmt->kind = Stmt::Kind::call;
    stmt->value = first;
    return stmt;
  }
  stmt->target = first;
  if (at(">") && at(">=", 1)) {
    take();
    stmt->op = Op::shift_right;
  }
  for (auto op = Op::bit_or; op <= Op::modulo; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (peek().text.ends_with('=') && peek().text.substr(0, peek().text.size() - 1) == spelling(op))
      stmt->op = op;
  }
  if (stmt->op == Op::none && !at("=")) expected("'=' or '('");
  take();
  stmt->value = expression();
  return stmt;
}

Stmt* Parser::conditional() {
  Stmt* stmt = tree_.add(Stmt::Kind::conditional, take().at);
  expect("(");
  stmt->value = expression();
  expect(")");
  stmt->body = statement();
  if (accept("else")) stmt->otherwise = statement();
  return stmt;
}

Stmt* Parser::switch_statement() {
  Stmt* stmt = tree_.add(Stmt::Kind::switch_on, take().at);
  expect("(");
  stmt->value = expression();
  expect(")");
  expect("{");
  while (!accept("}")) {
    Case branch{here()};
    branch.labels = {at("default") ? leaf(Expr::Kind::any) : expression()};
    expect(":");
    if (at("{") || at("@")) branch.body = block();
    stmt->cases.push_back(std::move(branch));
  }
  return stmt;
}

Stmt* Parser::loop() {
  Stmt* stmt = tree_.add(Stmt::Kind::loop, take().at);
  expect("(");
  if (!at(";")) stmt->statements.push_back(variable_or_simple_statement());
  if (at("in") && stmt->statements[0]->decl != nullptr && stmt->statements[0]->decl->value == nullptr) {
    take();
    stmt->kind = Stmt::Kind::loop_over;
    stmt->decl = std::exchange(stmt->statements, {})[0]->decl;
    stmt->value = expression();
    if (at("..")) {
      const Position position = take().at;
      stmt->value = node(Expr::Kind::range, position, {stmt->value, expression()});
    }
    expect(")");
  } else {
    while (accept(",")) stmt->statements.push_back(variable_or_simple_statement());
    expect(";");
    stmt->value = expression();
    expect(";");
    stmt->otherwise = tree_.add(Stmt::Kind::block, here());
    list_until(")", false, [&] { stmt->otherwise->statements.push_back(simple_statement()); });
  }
  stmt->body = statement();
  return stmt;
}

Stmt* Parser::transition() {
  Stmt* stmt = tree_.add(Stmt::Kind::transition, here());
  if (!accept("transition")) {
    stmt->cases.push_back({.at = here(), .next = "reject"});
    return stmt;
  }
  const auto add_case = [&](std::vector<Expr*> labels) {
    stmt->cases.push_back({.at = here(), .labels = std::move(labels), .next = name()});
    expect(";");
  };
  if (!accept("select")) {
    add_case({});
    return stmt;
  }
  stmt->value = tree_.add(Expr::Kind::list, here());
  expect("(");
  list_until(")", false, [&] { stmt->value->operands.push_back(expression()); });
  expect("{");
  while (!accept("}")) {
    std::vector<Expr*> labels = keyset();
    expect(":");
    add_case(std::move(labels));
  }
  return stmt;
}

}  // namespace interlock::p4
