#include "p4/type.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

void measure_bits(Type& type) {
  using enum Type::Kind;
  if (type.is(bits)) type.min_bits = type.size;
  if (type.is(boolean)) type.min_bits = 1;
  if (type.is(error, action_run) || (type.is(enumeration) && type.element == nullptr)) type.min_bits = 32;
  type.max_bits = type.is(varbit) ? type.size : type.min_bits;
  if (type.element != nullptr) {
    const std::int64_t copies = type.is(stack) ? type.size : 1;
    type.min_bits = type.element->min_bits * copies;
    type.max_bits = type.element->max_bits * copies;
  }
  for (const auto& [name, field] : type.fields) {
    const bool overlaid = type.is(header_union);
    type.min_bits = overlaid ? std::max(type.min_bits, field->min_bits) : type.min_bits + field->min_bits;
    type.max_bits = overlaid ? std::max(type.max_bits, field->max_bits) : type.max_bits + field->max_bits;
  }
}

std::string bracketed(std::string_view name, const std::vector<const Type*>& types) {
  std::vector<std::string> texts(types.size());
  std::ranges::transform(types, texts.begin(), [](const Type* type) { return text_of(*type); });
  return fmt::format("{}<{}>", name, fmt::join(texts, ", "));
}

}  // namespace

const Type& Type::underlying() const {
  return is(Kind::new_type, Kind::enumeration) && element != nullptr ? element->underlying() : *this;
}

Bindings bindings_of(const std::vector<Decl*>& variables, const std::vector<const Type*>& types) {
  Bindings bindings;
  for (std::size_t i = 0; i < std::min(variables.size(), types.size()); ++i)
    bindings[variables[i]] = types[i];
  return bindings;
}

const Type* Types::make(Type type) {
  type.parts = type.depth = 1;
  type.min_bits = 0;
  type.generic = type.is(Type::Kind::variable);
  const auto include = [&](const Type& inner, std::int64_t copies) {
    type.parts += inner.parts * std::clamp<std::int64_t>(copies, 1, kMaxTypeParts);
    type.depth = std::max(type.depth, inner.depth + 1);
    type.generic |= inner.generic;
  };
  if (type.element != nullptr) include(*type.element, type.is(Type::Kind::stack) ? type.size : 1);
  for (const Type* argument : type.arguments) include(*argument, 1);
  for (const Type::Field& field : type.fields) include(*field.type, 1);
  if (type.parts > kMaxTypeParts) reject("a type may have at most {} parts in all", kMaxTypeParts);
  if (type.depth > kMaxTypeNesting) reject("types may be nested at most {} deep", kMaxTypeNesting);
  measure_bits(type);
  return &types_.emplace_back(std::move(type));
}

const Type* Types::sized(Type::Kind kind, std::int64_t size, bool is_signed) {
  const Type*& known = sized_[{kind, size, is_signed}];
  if (known == nullptr) known = make({kind, size, is_signed});
  return known;
}

const Type* Types::substitute(const Type* type, const Bindings& bindings) {
  if (!type->generic || bindings.empty()) return type;
  if (type->is(Type::Kind::variable)) {
    const auto found = bindings.find(type->decl);
    return found == bindings.end() || found->second == nullptr ? type : found->second;
  }
  const Type*& known = substituted_[{type, bindings}];
  if (known != nullptr) return known;
  Type copy = *type;
  if (copy.element != nullptr) copy.element = substitute(copy.element, bindings);
  for (const Type*& argument : copy.arguments) argument = substitute(argument, bindings);
  for (Type::Field& field : copy.fields) field.type = substitute(field.type, bindings);
  return known = make(std::move(copy));
}

bool same(const Type& left, const Type& right) {
  if (&left == &right) return true;
  if (left.kind != right.kind || left.size != right.size || left.is_signed != right.is_signed ||
      left.decl != right.decl) {
    return false;
  }
  if (left.decl != nullptr) {
    return std::ranges::equal(left.arguments, right.arguments,
                              [](const Type* a, const Type* b) { return same(*a, *b); });
  }
  return (left.element == nullptr || same(*left.element, *right.element)) &&
         std::ranges::equal(left.fields, right.fields, [](const Type::Field& a, const Type::Field& b) {
           return a.name == b.name && same(*a.type, *b.type);
         });
}

std::string text_of(const Type& type) {
  using enum Type::Kind;
  std::vector<const Type*> fields(type.fields.size());
  std::ranges::transform(type.fields, fields.begin(), &Type::Field::type);
  switch (type.kind) {
    case none:
      return "void";
    case boolean:
      return "bool";
    case integer:
      return "int";
    case bits:
      return fmt::format("{}<{}>", type.is_signed ? "int" : "bit", type.size);
    case varbit:
      return fmt::format("varbit<{}>", type.size);
    case string:
      return "string";
    case error:
      return "error";
    case match_kind:
      return "match_kind";
    case stack:
      return fmt::format("{}[{}]", text_of(*type.element), type.size);
    case tuple:
      return bracketed("tuple", fields);
    case record:
      return bracketed("struct", fields);
    case list:
      return bracketed("list", {type.element});
    case set:
      return bracketed("set", {type.element});
    case table:
      return fmt::format("table {}", type.decl->name);
    case table_result:
      return fmt::format("{}.apply()", type.decl->name);
    case action_run:
      return "action_run";
    case any:
      return "_";
    case invalid:
      return "{#}";
    case defaults:
      return "...";
    default:
      return type.arguments.empty() ? std::string(type.decl->name)
                                    : bracketed(type.decl->name, type.arguments);
  }
}

std::int64_t size_of(const Type& type, Builtin measure) {
  const std::int64_t bits = measure >= Builtin::max_bits ? type.max_bits : type.min_bits;
  return measure == Builtin::min_bytes || measure == Builtin::max_bytes ? (bits + 7) / 8 : bits;
}

std::vector<const Type*> leaves_of(const Type& type) {
  if (type.fields.empty()) return {&type};
  std::vector<const Type*> leaves;
  for (const Type::Field& field : type.fields)
    std::ranges::copy(leaves_of(*field.type), std::back_inserter(leaves));
  return leaves;
}

bool contains(const Type& type, Type::Kind kind) {
  return type.is(kind) || (type.element != nullptr && contains(*type.element, kind)) ||
         std::ranges::any_of(type.fields,
                             [&](const Type::Field& field) { return contains(*field.type, kind); });
}

}  // namespace interlock::p4
