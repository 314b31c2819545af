#include "p4/syntax/walk.hpp"

namespace interlock::p4 {
namespace {

void each_statement(const Stmt* stmt, const std::function<void(const Stmt&)>& visit) {
  if (stmt == nullptr) return;
  visit(*stmt);
  for (const Stmt* inner : stmt->statements) each_statement(inner, visit);
  for (const Case& branch : stmt->cases) each_statement(branch.body, visit);
  each_statement(stmt->body, visit);
  each_statement(stmt->otherwise, visit);
}

void each_call_in(const Expr* expr, const ExprVisitor& visit) {
  if (expr == nullptr) return;
  if (expr->kind == Expr::Kind::call) visit(*expr);
  for (const Expr* operand : expr->operands) each_call_in(operand, visit);
  for (const Argument& argument : expr->arguments) each_call_in(argument.value, visit);
}

}  // namespace

void for_each_call(const Stmt& stmt, const ExprVisitor& visit) {
  each_statement(&stmt, [&](const Stmt& inner) {
    each_call_in(inner.target, visit);
    each_call_in(inner.value, visit);
    if (inner.decl != nullptr) each_call_in(inner.decl->value, visit);
  });
}

void for_each_written(const Stmt& stmt, const ExprVisitor& visit) {
  each_statement(&stmt, [&](const Stmt& inner) {
    if (inner.target != nullptr) visit(*inner.target);
  });
  for_each_call(stmt, [&](const Expr& call) {
    if (call.builtin == Builtin::push_front || call.builtin == Builtin::pop_front)
      return visit(*call.operands[0]->operands[0]);
    for (const Argument& argument : call.arguments) {
      if (writes(argument.parameter->direction)) visit(*argument.value);
    }
  });
}

const Decl* root_of(const Expr& expr) {
  if (expr.kind == Expr::Kind::name) return expr.decl;
  return expr.operands.empty() || expr.kind == Expr::Kind::call ? nullptr : root_of(*expr.operands[0]);
}

}  // namespace interlock::p4
