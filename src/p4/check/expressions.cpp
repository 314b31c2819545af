#include <algorithm>
#include <set>

#include "p4/check/checker.hpp"

namespace interlock::p4 {

const Type& Checker::expression(Expr& expr) {
  if (expr.type != nullptr) return *expr.type;
  const Nested nested(depth_);
  if (nested.too_deep()) reject(expr.at, "nested more than {} deep", kMaxNesting);
  using enum Expr::Kind;
  switch (expr.kind) {
    case number:
      Checker::number(expr);
      break;
    case boolean:
      expr.type = types_.simple(Type::Kind::boolean);
      fold(expr, {expr.text == "true" ? 1 : 0});
      break;
    case string:
      expr.type = types_.simple(Type::Kind::string);
      fold(expr, {intern(std::string(expr.text.substr(1, expr.text.size() - 2)))});
      break;
    case name:
      Checker::name(expr);
      break;
    case self:
      if (context_.self == nullptr) reject(expr.at, "`this` belongs in the definition of an abstract method");
      expr.type = context_.self;
      break;
    case any:
      expr.type = types_.simple(Type::Kind::any);
      break;
    case defaults:
    case invalid:
      expr.type = types_.simple(expr.kind == defaults ? Type::Kind::defaults : Type::Kind::invalid);
      expr.known = true;
      break;
    case member:
      Checker::member(expr);
      break;
    case index:
      Checker::index(expr);
      break;
    case slice:
    case sized_slice:
      Checker::slice(expr);
      break;
    case list:
    case record:
      braces(expr);
      break;
    case unary:
      Checker::unary(expr);
      break;
    case binary:
      Checker::binary(expr);
      break;
    case conditional:
      Checker::conditional(expr);
      break;
    case cast:
      Checker::cast(expr);
      break;
    case call:
      Checker::call(expr);
      break;
    case construct:
      Checker::construct(expr);
      break;
    default:
      reject(expr.at, "a value is needed here");
  }
  return *expr.type;
}

void Checker::fold(Expr& expr, Value value) {
  if (value.number.bit_length() > kMaxWidth) reject(expr.at, "this number has more than {} bits", kMaxWidth);
  expr.constant = &program_.constants.emplace_back(std::move(value));
  expr.known = true;
}

void Checker::fold_parts(Expr& expr) {
  expr.constant = nullptr;
  expr.known = std::ranges::all_of(expr.operands, &Expr::known);
  if (!std::ranges::all_of(expr.operands, [](const Expr* part) { return part->constant != nullptr; })) return;
  Value value{expr.type->is(Type::Kind::header) ? 1 : 0};
  for (const Expr* part : expr.operands) value.parts.push_back(*part->constant);
  fold(expr, std::move(value));
}

Integer Checker::intern(std::string text) {
  if (text.empty()) return 0;
  const auto [place, fresh] = string_places_.emplace(text, program_.strings.size());
  if (fresh) program_.strings.push_back(std::move(text));
  return place->second;
}

std::int64_t Checker::constant_number(Expr*& expr, std::string_view what, std::int64_t least,
                                      std::int64_t most) {
  expression(*expr);
  if (!as_number(expr).is_number() || expr->constant == nullptr)
    reject(expr->at, "{} must be a constant number", what);
  const std::int64_t value = expr->constant->number.clamped();
  if (value < least || value > most) reject(expr->at, "{} must be from {} to {}", what, least, most);
  return value;
}

void Checker::number(Expr& expr) {
  if (std::ssize(expr.text) > kMaxWidth / 4 + 16) reject(expr.at, "this number has too many digits");
  const std::size_t mark = expr.text.find_first_of("ws");
  const std::optional<Integer> value = Integer::parse(expr.text.substr(mark + 1));
  const std::optional<Integer> width =
      mark == std::string_view::npos ? 0 : Integer::parse(expr.text.substr(0, mark), 10);
  if (!value || !width) reject(expr.at, "{:.40} is not a number", expr.text);
  expr.type = types_.simple(Type::Kind::integer);
  if (mark != std::string_view::npos) {
    const int least = expr.text[mark] == 's' ? 1 : 0;
    if (*width < least || *width > kMaxWidth)
      reject(expr.at, "a width must be from {} to {}", least, kMaxWidth);
    expr.type = types_.bits(width->clamped(), least == 1);
  }
  fold(expr, {fitted(*value, *expr.type)});
}

void Checker::name(Expr& expr) {
  using enum Decl::Kind;
  const Decl& decl = find(expr.text, expr.global, expr.at);
  if (decl.declares_type() || decl.kind == action || decl.kind == function || decl.kind == method ||
      decl.kind == state) {
    reject(expr.at, "{} is not a value", expr.text);
  }
  expr.decl = &decl;
  expr.type = decl.type;
  expr.writable = decl.kind == variable || writes(decl.direction);
  expr.known = decl.kind != variable && decl.direction == Direction::none &&
               (decl.kind != parameter || decl.owner->kind != action);
  if (decl.kind == constant || decl.kind == member) expr.constant = decl.value->constant;
}

void Checker::braces(Expr& expr) {
  Type type{expr.kind == Expr::Kind::list ? Type::Kind::tuple : Type::Kind::record};
  std::set<std::string_view> names;
  for (Expr* operand : expr.operands) type.fields.push_back({{}, &expression(*operand)});
  for (const Argument& field : std::exchange(expr.arguments, {})) {
    if (field.name.empty() && field.value->kind != Expr::Kind::defaults) {
      reject(field.value->at, "name all fields or none");
    }
    if (!names.insert(field.name).second) reject(field.value->at, "the field {} is given twice", field.name);
    type.fields.push_back({field.name, &expression(*field.value)});
    expr.operands.push_back(field.value);
  }
  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const auto& [label, field] = type.fields[i];
    if (field->is(Type::Kind::defaults) && label.empty() && i + 1 < type.fields.size()) {
      reject(expr.operands[i]->at, "... must come last");
    }
    if (field->is(Type::Kind::none, Type::Kind::table, Type::Kind::set)) {
      reject(expr.operands[i]->at, "a list cannot hold {}", text_of(*field));
    }
  }
  expr.kind = Expr::Kind::list;
  expr.type = make(expr.at, std::move(type));
  fold_parts(expr);
}

void Checker::index(Expr& expr) {
  Expr& base = *expr.operands[0];
  Expr*& position = expr.operands[1];
  const Type& type = expression(base);
  if (!type.is(Type::Kind::stack, Type::Kind::tuple)) reject(expr.at, "{} cannot be indexed", text_of(type));
  expression(*position);
  if (!as_number(position).is_number()) reject(position->at, "an index must be a number");
  expr.writable = base.writable;
  if (type.is(Type::Kind::tuple) || position->constant != nullptr) {
    expr.field = constant_number(position, "this index", 0, std::max(type.size, std::ssize(type.fields)) - 1);
    if (base.constant != nullptr) expr.constant = &base.constant->parts[expr.field];
    expr.known = base.known;
  }
  expr.type = &type.part(expr.field);
}

void Checker::slice(Expr& expr) {
  expression(*expr.operands[0]);
  if (expr.operands[0]->type->is_number()) expr.writable = expr.operands[0]->writable;
  const Type& type = as_number(expr.operands[0]);
  if (!type.is_number()) reject(expr.at, "{} cannot be sliced", text_of(type));
  const std::int64_t bits = type.is(Type::Kind::bits) ? type.size : kMaxWidth;
  Expr*& low = expr.operands[expr.kind == Expr::Kind::slice ? 2 : 1];
  std::int64_t width = 0;
  if (expr.kind == Expr::Kind::slice) {
    const std::int64_t high = constant_number(expr.operands[1], "the high bit of this slice", 0, bits - 1);
    width = high + 1 - constant_number(low, "the low bit of this slice", 0, high);
  } else {
    width = constant_number(expr.operands[2], "the width of this slice", 0, bits);
    expression(*low);
    if (!as_number(low).is_number() || low->constant != nullptr) {
      constant_number(low, "the low bit of this slice", 0, bits - width);
    }
  }
  expr.type = types_.bits(width);
  expr.known = expr.operands[0]->known && low->known;
  if (const Value* whole = expr.operands[0]->constant; whole != nullptr && low->constant != nullptr) {
    fold(expr, {(whole->number >> low->constant->number.clamped()).wrapped(width)});
  }
}

}  // namespace interlock::p4
