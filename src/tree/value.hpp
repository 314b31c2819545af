#pragma once

#include <variant>

#include "tree/cursor.hpp"

// XPath's four types, and the conversions between them.

namespace interlock::tree {

using Nodes = std::vector<Cursor>;
using Value = std::variant<Nodes, std::string, double, bool>;

bool to_boolean(const Value& value);
double to_number(const Value& value);
double to_number(std::string_view text);
inline double to_number(const std::string& text) { return to_number(std::string_view(text)); }
std::string to_string(const Value& value);

// Throws an `input` error for any other type.
Nodes to_nodes(Value value);

// Puts nodes in document order, each once.
void normalize(Nodes& nodes);

// One of the six comparisons. An identity equals a text that names it with any of `expression`'s prefixes.
bool compare_values(xpath::Term::Kind comparison, const Value& left, const Value& right,
                    const xpath::Expression& expression);

// "prefix:name" with the name of the prefix's module in its place.
std::string qualified(std::string_view identity, const xpath::Expression& expression);

}  // namespace interlock::tree
