#include <algorithm>

#include "p4/syntax/parser.hpp"

namespace interlock::p4 {

Expr* Parser::node(Expr::Kind kind, Position at, std::vector<Expr*> operands) {
  Expr* expr = tree_.add(kind, at);
  expr->operands = std::move(operands);
  return measured(expr);
}

// A long chain such as a + b + c nests in the tree, though the parser reads it with a loop.
Expr* Parser::measured(Expr* expr) {
  for (const Expr* operand : expr->operands) expr->height = std::max(expr->height, operand->height + 1);
  for (const Argument& given : expr->arguments)
    expr->height = std::max(expr->height, given.value->height + 1);
  if (expr->height > kMaxNesting) source_.reject(expr->at, "nested more than {} deep", kMaxNesting);
  return expr;
}

Expr* Parser::leaf(Expr::Kind kind) {
  Expr* expr = tree_.add(kind, here());
  expr->text = take().text;
  return expr;
}

Expr* Parser::expression() {
  Expr* condition = binary(1);
  if (!at("?")) return condition;
  const Level level(*this);
  const Position position = take().at;
  Expr* if_true = expression();
  expect(":");
  return node(Expr::Kind::conditional, position, {condition, if_true, expression()});
}

Op Parser::binary_operator() const {
  if (peek().kind != Token::Kind::symbol || (at("+") && at(":", 1))) return Op::none;
  if (at(">") && peek(1).at == here() + 1 && peek(1).text.starts_with('>')) {
    return at(">", 1) ? Op::shift_right : Op::none;
  }
  for (auto op = Op::logical_or; op <= Op::modulo; op = static_cast<Op>(static_cast<int>(op) + 1)) {
    if (at(spelling(op))) return op;
  }
  return Op::none;
}

Expr* Parser::binary(int loosest) {
  Expr* left = prefix();
  for (Op op = binary_operator(); precedence(op) >= loosest; op = binary_operator()) {
    const Position position = take().at;
    if (op == Op::shift_right) take();
    left = node(Expr::Kind::binary, position, {left, binary(precedence(op) + 1)});
    left->op = op;
  }
  return left;
}

Expr* Parser::prefix() {
  const Level level(*this);
  const Position position = here();
  for (const Op op : {Op::logical_not, Op::complement, Op::negate, Op::plus}) {
    if (!accept(spelling(op))) continue;
    Expr* expr = node(Expr::Kind::unary, position, {prefix()});
    expr->op = op;
    return expr;
  }
  if (!at("(") || !at_whole_type(1)) return postfix(primary());
  take();
  TypeName* target = type();
  expect(")");
  Expr* cast = node(Expr::Kind::cast, position, {prefix()});
  cast->type_name = target;
  return cast;
}

Expr* Parser::postfix(Expr* expr) {
  while (true) {
    if (accept(".")) {
      expr = node(Expr::Kind::member, here(), {expr});
      expr->text = name();
    } else if (at("[")) {
      expr = subscript(expr);
    } else if (at("(") || (at("<") && (at_whole_type(1) || at("_", 1)))) {
      expr = node(Expr::Kind::call, expr->at, {expr});
      if (at("<")) expr->type_arguments = type_arguments();
      expect("(");
      expr->arguments = arguments();
      measured(expr);
    } else {
      return expr;
    }
  }
}

Expr* Parser::subscript(Expr* base) {
  Expr* expr = node(Expr::Kind::index, take().at, {base});
  expr->operands.push_back(expression());
  if (!at("]")) {
    expr->kind = accept("+") ? Expr::Kind::sized_slice : Expr::Kind::slice;
    if (!accept(":")) expected("']' or ':'");
    expr->operands.push_back(expression());
  }
  expect("]");
  return measured(expr);
}

Expr* Parser::primary() {
  if (peek().kind == Token::Kind::number) return leaf(Expr::Kind::number);
  if (peek().kind == Token::Kind::string) return leaf(Expr::Kind::string);
  if (at("true") || at("false")) return leaf(Expr::Kind::boolean);
  if (at("this")) return leaf(Expr::Kind::self);
  if (at("...")) return leaf(Expr::Kind::defaults);
  if (at("{#}")) return leaf(Expr::Kind::invalid);
  if (at("{")) return braces();
  if (accept("(")) {
    Expr* inner = expression();
    expect(")");
    return inner;
  }
  if (at_type()) return after_type(simple_type());
  if (peek().kind != Token::Kind::word && !at(".")) expected("an expression");
  return reference();
}

Expr* Parser::reference() {
  const bool global = accept(".");
  Expr* expr = tree_.add(Expr::Kind::name, here());
  expr->text = name();
  expr->global = global;
  return expr;
}

Expr* Parser::after_type(TypeName* type) {
  if (!at(".") && !at("(")) source_.reject(type->at, "{} is a type, but a value is needed here", type->name);
  Expr* expr = tree_.add(at(".") ? Expr::Kind::type : Expr::Kind::construct, type->at);
  expr->type_name = type;
  expr->text = type->name;
  if (accept("(")) expr->arguments = arguments();
  return measured(expr);
}

Expr* Parser::braces() {
  Expr* expr = tree_.add(Expr::Kind::list, take().at);
  if (at("=", 1)) {
    expr->kind = Expr::Kind::record;
    expr->arguments = arguments("}", true);
  } else {
    list_until("}", true, [&] { expr->operands.push_back(expression()); });
  }
  return measured(expr);
}

std::vector<Argument> Parser::arguments(std::string_view close, bool trailing_comma) {
  std::vector<Argument> result;
  list_until(close, trailing_comma, [&] {
    std::string_view label;
    if (at("=", 1)) {
      label = name();
      take();
    }
    result.push_back({label, close == ")" && at("_") ? leaf(Expr::Kind::any) : expression()});
  });
  return result;
}

Expr* Parser::simple_keyset() {
  if (at("default") || at("_")) return leaf(Expr::Kind::any);
  Expr* first = expression();
  if (!at("&&&") && !at("..")) return first;
  const Token& symbol = take();
  return node(symbol.text == ".." ? Expr::Kind::range : Expr::Kind::mask, symbol.at, {first, expression()});
}

std::vector<Expr*> Parser::keyset() {
  // A bracket opens a tuple only if the colon follows its partner. Otherwise it is part of an expression.
  std::size_t ahead = 0;
  for (int open = 0; at("(") && peek(ahead).kind != Token::Kind::end && (ahead == 0 || open > 0); ++ahead) {
    if (at("(", ahead)) ++open;
    if (at(")", ahead)) --open;
  }
  if (ahead <= 2 || !at(":", ahead)) return {simple_keyset()};
  std::vector<Expr*> parts;
  take();
  list_until(")", false, [&] { parts.push_back(simple_keyset()); });
  return parts;
}

}  // namespace interlock::p4
