#include <algorithm>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

// Whether the expression takes its type from where it stands.
bool is_untyped(const Expr& expr) {
  using enum Type::Kind;
  return expr.type->is(integer, record, invalid, defaults) ||
         (expr.kind == Expr::Kind::list && expr.type->is(tuple));
}

}  // namespace

void Checker::reject_operands(const Expr& expr) const {
  if (expr.kind == Expr::Kind::unary) {
    reject(expr.at, "{} does not apply to {}", spelling(expr.op), text_of(*expr.operands[0]->type));
  }
  reject(expr.at, "{} does not apply to {} and {}", expr.op == Op::none ? "?:" : spelling(expr.op),
         text_of(*expr.operands.rbegin()[1]->type), text_of(*expr.operands.back()->type));
}

void Checker::condition(Expr*& expr) {
  const Type& type = expression(*expr);
  if (!type.is(Type::Kind::boolean))
    reject(expr->at, "a condition must be of type bool, not {}", text_of(type));
}

void Checker::unary(Expr& expr) {
  expression(*expr.operands[0]);
  const Type& type = as_number(expr.operands[0]);
  const bool applies = expr.op == Op::logical_not  ? type.is(Type::Kind::boolean)
                       : expr.op == Op::complement ? type.is(Type::Kind::bits)
                                                   : type.is_number();
  if (!applies) reject_operands(expr);
  expr.type = &type;
  expr.known = expr.operands[0]->known;
  if (const Value* operand = expr.operands[0]->constant)
    fold(expr, {apply_unary(expr.op, operand->number, type)});
}

void Checker::make_alike(Expr*& left, Expr*& right, const Expr& whole) {
  if (same(*left->type, *right->type)) return;
  as_number(left);
  as_number(right);
  if (same(*left->type, *right->type)) return;
  if (is_untyped(*right) && !(is_untyped(*left) && contains(*left->type, Type::Kind::integer))) {
    convert(right, *left->type);
  } else if (is_untyped(*left)) {
    convert(left, *right->type);
  } else {
    reject_operands(whole);
  }
}

void Checker::binary(Expr& expr) {
  expression(*expr.operands[0]);
  expression(*expr.operands[1]);
  expr.known = expr.operands[0]->known && expr.operands[1]->known;
  if (expr.op == Op::equal || expr.op == Op::unequal) return equality(expr);
  const Type& left = as_number(expr.operands[0]);
  const Type& right = as_number(expr.operands[1]);
  if (is_logical(expr.op)) {
    if (!left.is(Type::Kind::boolean) || !right.is(Type::Kind::boolean)) reject_operands(expr);
    expr.type = &left;
    const Value* first = expr.operands[0]->constant;
    if (first != nullptr && static_cast<bool>(first->number) == (expr.op == Op::logical_or))
      fold(expr, *first);
  } else if (expr.op == Op::concatenate) {
    concatenation(expr);
  } else if (!left.is_number() || !right.is_number()) {
    reject_operands(expr);
  } else if (expr.op == Op::shift_left || expr.op == Op::shift_right) {
    shift(expr);
  } else {
    arithmetic(expr);
  }
  const Expr& a = *expr.operands[0];
  const Expr& b = *expr.operands[1];
  if (expr.constant == nullptr && a.constant != nullptr && b.constant != nullptr) {
    fold(expr, {apply_binary(expr.op, a.constant->number, b.constant->number, *expr.type, *b.type)});
  }
}

void Checker::equality(Expr& expr) {
  using enum Type::Kind;
  make_alike(expr.operands[0], expr.operands[1], expr);
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  if (left.type->is_object() ||
      left.type->is(none, table, table_result, action_run, set, variable, any, invalid) ||
      contains(*left.type, defaults)) {
    reject_operands(expr);
  }
  expr.type = types_.simple(boolean);
  if (left.constant != nullptr && right.constant != nullptr) {
    fold(expr, {equal(*left.constant, *right.constant, *left.type) == (expr.op == Op::equal) ? 1 : 0});
  }
}

void Checker::shift(Expr& expr) {
  const Expr& distance = *expr.operands[1];
  expr.type = expr.operands[0]->type;
  if (distance.constant != nullptr ? distance.constant->number.negative() : distance.type->is_signed) {
    reject(distance.at, "a shift's distance must be unsigned, and not negative");
  }
  if (expr.type->is(Type::Kind::integer) && !distance.known) {
    reject(expr.at, "an int can be shifted only by a constant: give it a width");
  }
}

void Checker::concatenation(Expr& expr) {
  const Expr& left = *expr.operands[0];
  const Expr& right = *expr.operands[1];
  if (left.type->is(Type::Kind::string) && right.type->is(Type::Kind::string)) {
    expr.type = left.type;
    if (left.constant == nullptr || right.constant == nullptr) return;
    std::string text = program_.strings[left.constant->number.clamped()] +
                       program_.strings[right.constant->number.clamped()];
    if (std::ssize(text) > kMaxWidth) reject(expr.at, "this string is longer than {} bytes", kMaxWidth);
    return fold(expr, {intern(std::move(text))});
  }
  if (!left.type->is(Type::Kind::bits) || !right.type->is(Type::Kind::bits)) reject_operands(expr);
  if (left.type->size + right.type->size > kMaxWidth)
    reject(expr.at, "this has more than {} bits", kMaxWidth);
  expr.type = types_.bits(left.type->size + right.type->size, left.type->is_signed);
}

void Checker::arithmetic(Expr& expr) {
  const bool divides = expr.op == Op::divide || expr.op == Op::modulo;
  for (const Expr* operand : expr.operands) {
    if (divides && (operand->type->is_signed ||
                    (operand->constant != nullptr && operand->constant->number.negative()))) {
      reject(operand->at, "{} does not apply to signed or negative numbers", spelling(expr.op));
    }
  }
  make_alike(expr.operands[0], expr.operands[1], expr);
  const Expr& right = *expr.operands[1];
  if (divides && right.constant != nullptr && !right.constant->number) reject(right.at, "division by zero");
  if ((expr.op == Op::saturating_add || expr.op == Op::saturating_subtract) &&
      right.type->is(Type::Kind::integer)) {
    reject_operands(expr);
  }
  expr.type = is_comparison(expr.op) ? types_.simple(Type::Kind::boolean) : right.type;
}

void Checker::conditional(Expr& expr) {
  condition(expr.operands[0]);
  expression(*expr.operands[1]);
  expression(*expr.operands[2]);
  make_alike(expr.operands[1], expr.operands[2], expr);
  expr.type = expr.operands[1]->type;
  if (expr.type->is_object() || expr.type->is(Type::Kind::none, Type::Kind::table, Type::Kind::set))
    reject_operands(expr);
  expr.known = std::ranges::all_of(expr.operands, &Expr::known);
  if (const Value* choice = expr.operands[0]->constant) {
    const Expr& chosen = *expr.operands[choice->number ? 1 : 2];
    expr.constant = chosen.constant;
    expr.known = chosen.known;
  }
}

}  // namespace interlock::p4
