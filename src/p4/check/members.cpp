#include <algorithm>

#include "p4/check/checker.hpp"

namespace interlock::p4 {

void Checker::member(Expr& expr) {
  Expr& base = *expr.operands[0];
  if (base.kind == Expr::Kind::type) return type_member(expr);
  const Type& type = expression(base);
  if (type.is(Type::Kind::stack) && stack_member(expr)) return;
  if (type.is(Type::Kind::table_result)) {
    if (expr.text == "hit") expr.builtin = Builtin::hit;
    if (expr.text == "miss") expr.builtin = Builtin::miss;
    expr.type = types_.simple(Type::Kind::boolean);
    if (expr.text == "action_run") {
      expr.builtin = Builtin::action_run;
      expr.type = make(expr.at, {.kind = Type::Kind::action_run, .decl = type.decl});
    }
    if (expr.builtin != Builtin::none) return;
  }
  const auto field = std::ranges::find(type.fields, expr.text, &Type::Field::name);
  if (field == type.fields.end()) reject(expr.at, "{} has no field {}", text_of(type), expr.text);
  expr.field = field - type.fields.begin();
  expr.type = field->type;
  expr.writable = base.writable;
  expr.known = base.known;
  if (base.constant != nullptr) expr.constant = &base.constant->parts[expr.field];
}

void Checker::type_member(Expr& expr) {
  const Type& type = *resolve(*expr.operands[0]->type_name);
  expr.type = &type;
  if (type.is(Type::Kind::error)) {
    const auto found = std::ranges::find(program_.errors, expr.text);
    if (found != program_.errors.end()) return fold(expr, {found - program_.errors.begin()});
  }
  if (type.is(Type::Kind::enumeration)) {
    const auto found = std::ranges::find(type.decl->members, expr.text, &Decl::name);
    if (found != type.decl->members.end()) return fold(expr, *(*found)->value->constant);
  }
  reject(expr.at, "{} has no member {}", text_of(type), expr.text);
}

bool Checker::stack_member(Expr& expr) {
  const Expr& stack = *expr.operands[0];
  expr.type = types_.bits(32);
  if (expr.text == "size") {
    fold(expr, {stack.type->size});
    return true;
  }
  for (const auto& [word, builtin] : {std::pair{"next", Builtin::next},
                                      {"last", Builtin::last},
                                      {"lastIndex", Builtin::last_index},
                                      {"nextIndex", Builtin::next_index}}) {
    if (expr.text == word) expr.builtin = builtin;
  }
  if (expr.builtin == Builtin::none) return false;
  if (!in_parser() && expr.builtin != Builtin::next_index)
    reject(expr.at, "`{}` may be used only in a parser", expr.text);
  if (expr.builtin == Builtin::next || expr.builtin == Builtin::last) expr.type = stack.type->element;
  expr.writable = stack.writable && expr.builtin == Builtin::next;
  return true;
}

}  // namespace interlock::p4
