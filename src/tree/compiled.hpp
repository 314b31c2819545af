#pragma once

#include <optional>

#include "tree/shape.hpp"

// What only libyang's compiled schema can tell.

namespace interlock::tree {

// Fills in the rules, defaults and servicepoint of a shape whose children are complete.
void read_compiled(Shape& shape);

// The prefix that the definition's module gives itself.
std::string_view prefix_of(const yang::Definition& definition);

// Identities are "module:name". `base` may have its module's prefix instead, or none.
bool names_identity(const Shape& leaf, std::string_view identity, std::string_view base);
bool is_derived(const Shape& leaf, std::string_view identity, std::string_view base);

std::optional<int> enum_number(const Shape& leaf, std::string_view value);

// Whether all of `text` matches a pattern of XML Schema. Throws an `input` error for a bad pattern.
bool matches_pattern(const std::string& text, const std::string& pattern);

}  // namespace interlock::tree
