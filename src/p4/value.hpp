#pragma once

#include <vector>

#include "p4/integer.hpp"
#include "p4/type.hpp"

// Values and what the operators do to them, for both constant folding and the interpreter.
namespace interlock::p4 {

// A value does not know its type.
struct Value {
  // Also: a Boolean, the position of an error or a plain enum's member, a string's place in Program::strings,
  // whether a header is valid, and the next index of a stack.
  Integer number;
  std::int64_t length = 0;  // The bits that a varbit holds.
  std::vector<Value> parts;
};

// Zeroes, and headers that are not valid.
Value default_value(const Type& type);

bool equal(const Value& left, const Value& right, const Type& type);

// Whether a header is valid, or a union holds one that is.
bool is_valid(const Value& value, const Type& type);

// A number as `type` holds it.
Integer fitted(const Integer& number, const Type& type);

// A cast. Only numbers change.
Value converted(Value value, const Type& to);

Integer apply_unary(Op op, const Integer& operand, const Type& type);

// `result` is the type of the result, and `right_type` that of the right operand. Division by zero gives
// zero.
Integer apply_binary(Op op, const Integer& left, const Integer& right, const Type& result,
                     const Type& right_type);

}  // namespace interlock::p4
