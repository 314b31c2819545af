#include "p4/value.hpp"

#include <algorithm>

#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

Integer saturated(const Integer& number, const Type& type) {
  const Integer most = Integer::ones(type.is_signed ? type.size - 1 : type.size);
  return std::clamp(number, type.is_signed ? ~most : Integer(0), most);
}

Integer truth(bool holds) { return holds ? 1 : 0; }

}  // namespace

Value default_value(const Type& type) {
  Value value;
  if (type.is(Type::Kind::stack)) value.parts.assign(type.size, default_value(*type.element));
  value.parts.reserve(type.fields.size());
  for (const Type::Field& field : type.fields) value.parts.push_back(default_value(*field.type));
  return value;
}

bool equal(const Value& left, const Value& right, const Type& type) {
  if (type.is(Type::Kind::header) && !left.number && !right.number) return true;
  if (!type.is(Type::Kind::stack) && left.number != right.number) return false;
  if (left.length != right.length || left.parts.size() != right.parts.size()) return false;
  for (std::size_t i = 0; i < left.parts.size(); ++i) {
    if (!equal(left.parts[i], right.parts[i], type.part(i))) return false;
  }
  return true;
}

bool is_valid(const Value& value, const Type& type) {
  if (!type.is(Type::Kind::header_union)) return static_cast<bool>(value.number);
  return std::ranges::any_of(value.parts,
                             [](const Value& member) { return static_cast<bool>(member.number); });
}

Integer fitted(const Integer& number, const Type& type) {
  const Type& base = type.underlying();
  return base.is(Type::Kind::bits) ? number.wrapped(base.size, base.is_signed) : number;
}

Value converted(Value value, const Type& to) {
  value.number = fitted(value.number, to);
  return value;
}

Integer apply_unary(Op op, const Integer& operand, const Type& type) {
  switch (op) {
    case Op::logical_not:
      return truth(!operand);
    case Op::complement:
      return fitted(~operand, type);
    case Op::negate:
      return fitted(Integer(0) - operand, type);
    default:
      return operand;
  }
}

Integer apply_binary(Op op, const Integer& left, const Integer& right, const Type& result,
                     const Type& right_type) {
  const auto distance = [&] {
    return std::clamp<std::int64_t>(right.clamped(), 0,
                                    result.is(Type::Kind::bits) ? result.size : kMaxWidth);
  };
  switch (op) {
    case Op::logical_or:
      return truth(left || right);
    case Op::logical_and:
      return truth(left && right);
    case Op::equal:
      return truth(left == right);
    case Op::unequal:
      return truth(left != right);
    case Op::less:
      return truth(left < right);
    case Op::greater:
      return truth(left > right);
    case Op::at_most:
      return truth(left <= right);
    case Op::at_least:
      return truth(left >= right);
    case Op::bit_or:
      return left | right;
    case Op::bit_xor:
      return left ^ right;
    case Op::bit_and:
      return left & right;
    case Op::shift_left:
      return fitted(left << distance(), result);
    case Op::shift_right:
      return left >> distance();
    case Op::concatenate:
      return fitted((left << right_type.size) | right.wrapped(right_type.size), result);
    case Op::add:
      return fitted(left + right, result);
    case Op::subtract:
      return fitted(left - right, result);
    case Op::saturating_add:
      return saturated(left + right, result);
    case Op::saturating_subtract:
      return saturated(left - right, result);
    case Op::multiply:
      return fitted(left * right, result);
    case Op::divide:
      return right ? left / right : 0;
    case Op::modulo:
      return right ? left % right : 0;
    default:
      return left;
  }
}

}  // namespace interlock::p4
