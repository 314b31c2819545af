#include <algorithm>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

bool is_serializable_enum(const Type& type) {
  return type.is(Type::Kind::enumeration) && type.element != nullptr;
}

bool can_cast(const Type& from, const Type& to) {
  using enum Type::Kind;
  if (same(from, to)) return true;
  if (to.is(new_type)) return same(from, *to.element) || (from.is(integer) && can_cast(from, *to.element));
  if (from.is(new_type)) return same(*from.element, to);
  if (is_serializable_enum(from)) return can_cast(*from.element, to);
  if (is_serializable_enum(to)) return from.is(integer) || same(from, *to.element);
  const auto is_flag = [](const Type& type) { return type.is(bits) && type.size == 1 && !type.is_signed; };
  if (to.is(boolean)) return from.is(integer) || is_flag(from);
  if (from.is(boolean)) return is_flag(to);
  if (from.is(bits) && to.is(bits)) return from.size == to.size || from.is_signed == to.is_signed;
  return from.is_number() && to.is_number();
}

}  // namespace

void Checker::expect(Expr*& expr, const Type& type) {
  expression(*expr);
  convert(expr, type);
}

void Checker::wrap(Expr*& expr, const Type& to) {
  Expr* cast = program_.tree.add(Expr::Kind::cast, expr->at);
  cast->operands = {expr};
  cast->type = &to;
  cast->known = expr->known;
  if (expr->constant != nullptr) fold(*cast, converted(*expr->constant, to));
  expr = cast;
}

// A serializable enum stands for its number wherever a number is needed.
const Type& Checker::as_number(Expr*& expr) {
  if (is_serializable_enum(*expr->type)) wrap(expr, *expr->type->element);
  return *expr->type;
}

void Checker::convert(Expr*& expr, const Type& to) {
  using enum Type::Kind;
  const Type& from = *expr->type;
  if (fits(to, from)) return;
  if (expr->kind == Expr::Kind::conditional && (from.is(integer, tuple, record, invalid))) {
    convert(expr->operands[1], to);
    convert(expr->operands[2], to);
    return conditional(*expr);
  }
  if ((from.is(integer) && to.is(bits, new_type) && to.underlying().is(bits)) ||
      (from.is(bits) && to.is(integer) && expr->constant != nullptr) ||
      (is_serializable_enum(from) && same(*from.element, to)))
    return wrap(expr, to);
  if ((from.is(invalid) && to.is(header, header_union)) ||
      (from.is(defaults) && (is_storable(to) || to.is(integer, string)))) {
    expr = program_.tree.add(Expr::Kind::defaults, expr->at);
    expr->text = "...";
    expr->type = &to;
    expr->known = true;
    if (!to.generic) fold(*expr, default_value(to));
    return;
  }
  if (expr->kind == Expr::Kind::list && from.is(tuple, record) && convert_braces(*expr, to)) return;
  reject(expr->at, "expected a value of type {}, not {}", text_of(to), text_of(from));
}

// Puts the named values in the order of the fields.
void Checker::order_record(Expr& expr, const Type& to) {
  const std::vector<Type::Field>& given = expr.type->fields;
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i].name.empty() && std::ranges::count(to.fields, given[i].name, &Type::Field::name) == 0) {
      reject(expr.operands[i]->at, "{} has no field {}", text_of(to), given[i].name);
    }
  }
  std::vector<Expr*> ordered;
  for (const Type::Field& field : to.fields) {
    const auto found = std::ranges::find(given, field.name, &Type::Field::name);
    if (found == given.end() && !given.back().name.empty())
      reject(expr.at, "the field {} has no value", field.name);
    ordered.push_back(found == given.end() ? expr.operands.back() : expr.operands[found - given.begin()]);
  }
  expr.operands = std::move(ordered);
}

bool Checker::convert_braces(Expr& expr, const Type& to) {
  using enum Type::Kind;
  if (expr.type->is(record)) {
    if (!to.is(structure, header, record)) return false;
    order_record(expr, to);
  } else {
    if (!to.is(structure, header, tuple, stack, list, record)) return false;
    const std::size_t wanted = to.is(list) ? expr.operands.size() : to.is(stack) ? to.size : to.fields.size();
    if (!expr.operands.empty() && expr.operands.back()->type->is(defaults) &&
        expr.operands.size() <= wanted + 1) {
      Expr* rest = expr.operands.back();
      expr.operands.resize(wanted, rest);
    }
    if (expr.operands.size() != wanted)
      reject(expr.at, "{} needs {} values, not {}", text_of(to), wanted, expr.operands.size());
  }
  for (std::size_t i = 0; i < expr.operands.size(); ++i) convert(expr.operands[i], to.part(i));
  expr.type = &to;
  fold_parts(expr);
  return true;
}

void Checker::cast(Expr& expr) {
  const Type& to = *resolve(*expr.type_name);
  Expr*& operand = expr.operands[0];
  using enum Type::Kind;
  const Type& from = expression(*operand);
  if (from.is(tuple, record, invalid, defaults)) {
    convert(operand, to);
  } else if (!can_cast(from, to) || to.is_object() || to.is(none)) {
    reject(expr.at, "{} cannot be cast to {}", text_of(from), text_of(to));
  }

  expr.type = &to;
  expr.known = operand->known;
  if (operand->constant == nullptr) return;
  if (to.underlying().is(boolean) && operand->constant->number.wrapped(1) != operand->constant->number) {
    reject(expr.at, "only 0 and 1 can be cast to bool");
  }
  fold(expr, converted(*operand->constant, to));
}

void Checker::simple_keyset(Expr*& label, const Type& key) {
  if (label->kind == Expr::Kind::any) return;
  if (label->kind == Expr::Kind::mask || label->kind == Expr::Kind::range) {
    if (!key.underlying().is_number())
      reject(label->at, "a key of type {} has no masks or ranges", text_of(key));
    for (Expr*& operand : label->operands) {
      if (!same(expression(*operand), key)) convert(operand, key.underlying());
    }
    label->type = &key;
    label->known = std::ranges::all_of(label->operands, &Expr::known);
    return;
  }
  const Type& type = expression(*label);
  if (is_serializable_enum(key) && !same(type, key)) return convert(label, *key.element);
  convert(label, key);
}

void Checker::keyset(std::vector<Expr*>& labels, const std::vector<Expr*>& keys, Position at) {
  Expr& first = *labels[0];
  if (labels.size() == 1 && first.kind == Expr::Kind::any) return;
  if (labels.size() == 1 && first.kind == Expr::Kind::name && expression(first).is(Type::Kind::set)) {
    const Type& element = *first.type->element;
    std::vector<const Type*> wanted;
    for (const Expr* key : keys) std::ranges::copy(leaves_of(*key->type), std::back_inserter(wanted));
    const auto agrees = [](const Type* held, const Type* key) {
      return same(held->underlying(), key->underlying());
    };
    if (!std::ranges::equal(leaves_of(element), wanted, agrees))
      reject(at, "{} holds {}, which the key is not", first.text, text_of(element));
    return;
  }
  if (labels.size() == 1 && first.kind == Expr::Kind::list && !first.operands.empty() &&
      (keys.size() != 1 || keys[0]->type->fields.empty())) {
    labels = first.operands;
  }
  if (labels.size() != keys.size())
    reject(at, "the key has {} parts, but this has {}", keys.size(), labels.size());
  for (std::size_t i = 0; i < keys.size(); ++i) simple_keyset(labels[i], *keys[i]->type);
}

}  // namespace interlock::p4
