#include <algorithm>

#include "p4/limits.hpp"
#include "p4/run/machine.hpp"

namespace interlock::p4 {
namespace {

Value boolean_value(bool holds) { return {holds ? 1 : 0}; }

// Elements that come in are not valid.
void shift_stack(Value& stack, const Type& type, std::int64_t count, bool push) {
  const std::vector<Value> before = stack.parts;
  for (std::int64_t i = 0; i < type.size; ++i) {
    const std::int64_t from = push ? i - count : i + count;
    const Value& element = from >= 0 && from < type.size ? before[from] : default_value(*type.element);
    stack.parts[i] = element;
  }
  stack.number = std::clamp<Integer>(stack.number + (push ? count : -count), 0, type.size);
}

}  // namespace

Value Machine::evaluate(const Expr& expr) {
  if (expr.constant != nullptr) return *expr.constant;
  const Nested nested(depth_);
  if (nested.too_deep())
    design_.program().source.reject(expr.at, "calls and statements are nested more than {} deep",
                                    kMaxNesting);
  using enum Expr::Kind;
  switch (expr.kind) {
    case name:
      if (expr.decl->kind == Decl::Kind::instance)
        return {static_cast<std::int64_t>(design_.find(expr.decl, frame_.instance)->number)};
      return expr.decl->kind == Decl::Kind::constant ? evaluate(*expr.decl->value)
                                                     : variables_[expr.decl->number];
    case member:
    case index:
    case slice:
    case sized_slice:
      return load(locate(expr));
    case list: {
      Value value = boolean_value(expr.type->is(Type::Kind::header));
      for (const Expr* part : expr.operands) value.parts.push_back(evaluate(*part));
      return value;
    }
    case unary: {
      const Value operand = evaluate(*expr.operands[0]);
      did(Operation::arithmetic, type_of(expr).max_bits);
      return {apply_unary(expr.op, operand.number, type_of(expr))};
    }
    case binary:
      return is_logical(expr.op) ? boolean_value(test(expr)) : Machine::binary(expr);
    case conditional:
      return evaluate(*expr.operands[test(*expr.operands[0]) ? 1 : 2]);
    case cast:
      return converted(evaluate(*expr.operands[0]), type_of(expr));
    case call:
      return Machine::call(expr);
    case defaults:
      return default_value(type_of(expr));
    default:
      design_.program().source.reject(expr.at, "the interpreter cannot evaluate this");
  }
}

Value Machine::binary(const Expr& expr) {
  const Value left = evaluate(*expr.operands[0]);
  const Value right = evaluate(*expr.operands[1]);
  const Type& operand = type_of(*expr.operands[0]);
  did(operation_of(expr.op), std::max(type_of(expr).max_bits, operand.max_bits));
  if (expr.op == Op::equal || expr.op == Op::unequal)
    return boolean_value(equal(left, right, operand) == (expr.op == Op::equal));
  return {apply_binary(expr.op, left.number, right.number, type_of(expr), type_of(*expr.operands[1]))};
}

// A condition, which takes a branch for each of its parts that is evaluated.
bool Machine::test(const Expr& expr) {
  if (expr.constant != nullptr) return static_cast<bool>(expr.constant->number);
  const Nested nested(depth_);
  if (expr.op == Op::logical_not) return !test(*expr.operands[0]);
  if (expr.op == Op::logical_and) return test(*expr.operands[0]) && test(*expr.operands[1]);
  if (expr.op == Op::logical_or) return test(*expr.operands[0]) || test(*expr.operands[1]);
  const bool holds = static_cast<bool>(evaluate(expr).number);
  did(Operation::branch);
  observer_.took({frame_.instance, &expr}, holds ? kHolds : kFails);
  return holds;
}

Machine::Place Machine::temporary(Value value, const Type& type) {
  return {&temporaries_.emplace_back(std::move(value)), &type};
}

Machine::Place Machine::locate(const Expr& expr) {
  const Type& type = type_of(expr);
  if (expr.constant != nullptr) return temporary(*expr.constant, type);
  if (expr.kind == Expr::Kind::name &&
      (expr.decl->kind == Decl::Kind::variable || expr.decl->kind == Decl::Kind::parameter)) {
    return {&variables_[expr.decl->number], &type};
  }
  if (expr.kind == Expr::Kind::member) return locate_member(expr);
  if (expr.kind != Expr::Kind::index && expr.kind != Expr::Kind::slice &&
      expr.kind != Expr::Kind::sized_slice)
    return temporary(evaluate(expr), type);
  Place place = locate(*expr.operands[0]);
  const std::int64_t offset =
      evaluate(*expr.operands[expr.kind == Expr::Kind::slice ? 2 : 1]).number.clamped();
  if (expr.kind != Expr::Kind::index || expr.operands[1]->constant == nullptr)
    did(Operation::arithmetic, expr.kind == Expr::Kind::index ? 32 : type.size);
  // Out of range, reading gives a default value and writing has no effect.
  if (offset < 0 || offset >= (expr.kind == Expr::Kind::index ? std::ssize(place.value->parts) : kMaxWidth))
    return temporary(default_value(type), type);
  if (expr.kind == Expr::Kind::index) return {&place.value->parts[offset], &type};
  place.low += offset;
  place.width = type.size;
  return place;
}

Machine::Place Machine::locate_member(const Expr& expr) {
  const Type& type = type_of(expr);
  const Place base = locate(*expr.operands[0]);
  Value& whole = *base.value;
  const std::int64_t next = whole.number.clamped();
  switch (expr.builtin) {
    case Builtin::next:
      check_step(expr, next < std::ssize(whole.parts), "StackOutOfBounds");
      return {.value = &whole.parts[next], .type = &type, .next_of = &whole};
    case Builtin::last:
      check_step(expr, next > 0, "StackOutOfBounds");
      return {&whole.parts[next - 1], &type};
    case Builtin::last_index:
      return temporary({fitted(next - 1, type)}, type);
    case Builtin::next_index:
    case Builtin::hit:
      return temporary({next}, type);
    case Builtin::miss:
      return temporary({1 - next}, type);
    default:
      return {&whole.parts[expr.field], &type, base.type->is(Type::Kind::header_union) ? &whole : nullptr,
              base.next_of};
  }
}

Value Machine::load(const Place& place) {
  return place.width < 0 ? *place.value : Value{(place.value->number >> place.low).wrapped(place.width)};
}

// It copies and never moves, so that other places within the same variable stay valid.
void Machine::store(const Place& place, const Value& value) {
  if (place.width >= 0) {
    const Integer kept = place.value->number & ~(Integer::ones(place.width) << place.low);
    place.value->number = fitted(kept | (value.number << place.low), *place.type);
    return;
  }
  if (place.value != &value) *place.value = value;
  if (place.in_union == nullptr || !place.value->number) return;
  for (Value& member : place.in_union->parts) member.number = &member == place.value ? 1 : 0;
}

Value Machine::call(const Expr& expr) {
  const Expr& called = *expr.operands[0];
  if (expr.builtin >= Builtin::min_bits) return {size_of(type_of(*called.operands[0]), expr.builtin)};
  if (expr.builtin == Builtin::is_valid) {
    const Place place = locate(*called.operands[0]);
    did(Operation::validity);
    return boolean_value(is_valid(*place.value, *place.type));
  }
  if (expr.decl == nullptr) {
    builtin_call(expr);
    return {};
  }
  if (expr.decl->kind == Decl::Kind::table) return apply_table(expr);
  if (expr.decl->kind == Decl::Kind::method) return extern_call(expr);
  invoke(expr);
  return std::exchange(returned_, {});
}

void Machine::builtin_call(const Expr& expr) {
  const Place place = locate(*expr.operands[0]->operands[0]);
  if (expr.arguments.empty()) {
    did(Operation::validity);
    place.value->number = expr.builtin == Builtin::set_valid ? 1 : 0;
    return store(place, *place.value);
  }
  did(Operation::shift_stack, place.type->max_bits);
  const std::int64_t count =
      std::clamp<Integer>(evaluate(*expr.arguments[0].value).number, 0, place.type->size).clamped();
  shift_stack(*place.value, *place.type, count, expr.builtin == Builtin::push_front);
}

}  // namespace interlock::p4
