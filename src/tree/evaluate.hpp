#pragma once

#include "tree/value.hpp"

namespace interlock::tree {

// Later ones hide earlier ones of the same name.
using Variables = std::vector<std::pair<std::string, Value>>;

// Serves allocate-id() and allocate-prefix(), given their arguments.
using Allocate = std::function<std::string(xpath::Function, const std::vector<std::string>&)>;

struct Context {
  Cursor node;
  Cursor current = node;
  Cursor root = node.home();  // Where "/" leads. A path whose first name is not under it starts from the top.
  const Variables* variables = nullptr;
  const Allocate* allocate = nullptr;
};

// XPath 1.0. A name with no prefix matches in any module. Naming all the keys of a list looks the entry up,
// with no scan. Throws an `input` error that says where the expression is from.
Value evaluate(const xpath::Expression& expression, const Context& context);

// The same for an expression that must give nodes.
Nodes select(const xpath::Expression& expression, const Context& context);

// The first of the conditions on a node that does not hold, or null.
const Condition* false_when(std::span<const Condition> whens, const Cursor& node);

}  // namespace interlock::tree
