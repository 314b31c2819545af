#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "p4/syntax/tree.hpp"

namespace interlock::p4 {

struct Type {
  enum class Kind : std::uint8_t {
    none,
    boolean,
    integer,
    bits,
    varbit,
    string,
    error,
    match_kind,
    enumeration,
    new_type,
    structure,
    header,
    header_union,
    stack,
    tuple,
    list,
    set,
    variable,
    external,
    parser,
    control,
    package,
    table,
    table_result,
    action_run,
    any,  // Of _, and of a type argument that nothing decides.
    // Of expressions that take their type from where they stand.
    record,
    invalid,
    defaults
  };

  struct Field {
    std::string_view name;
    const Type* type;
  };

  template <typename... Kinds>
  bool is(Kinds... kinds) const {
    return ((kind == kinds) || ...);
  }
  bool is_number() const { return is(Kind::bits, Kind::integer); }
  bool has_named_fields() const { return is(Kind::structure, Kind::header, Kind::header_union); }
  bool is_object() const { return is(Kind::external, Kind::parser, Kind::control, Kind::package); }

  // The type of the part at `index` of a value.
  const Type& part(std::size_t index) const { return element != nullptr ? *element : *fields[index].type; }

  // What a value is made of, beneath new types and serializable enums.
  const Type& underlying() const;

  Kind kind = Kind::none;
  std::int64_t size = 0;  // The width of a number, or the length of a stack.
  bool is_signed = false;
  const Decl* decl = nullptr;
  const Type* element = nullptr;  // Also the underlying type of an enum or a new type.
  std::vector<const Type*> arguments;
  std::vector<Field> fields;

  // Worked out by Types::make.
  std::int64_t min_bits = 0, max_bits = 0;
  std::int64_t parts = 1;
  int depth = 1;
  bool generic = false;  // It mentions a type variable.
};

// The types that type variables stand for.
using Bindings = std::map<const Decl*, const Type*>;

Bindings bindings_of(const std::vector<Decl*>& variables, const std::vector<const Type*>& types);

// Owns types. Equal types need not be one object.
class Types {
 public:
  // Throws an `input` error past kMaxTypeParts or kMaxTypeNesting.
  const Type* make(Type type);

  const Type* simple(Type::Kind kind) { return sized(kind, 0, false); }
  const Type* bits(std::int64_t width, bool is_signed = false) {
    return sized(Type::Kind::bits, width, is_signed);
  }
  const Type* substitute(const Type* type, const Bindings& bindings);

 private:
  const Type* sized(Type::Kind kind, std::int64_t size, bool is_signed);

  std::deque<Type> types_;
  std::map<std::tuple<Type::Kind, std::int64_t, bool>, const Type*> sized_;
  std::map<std::pair<const Type*, Bindings>, const Type*> substituted_;
};

bool same(const Type& left, const Type& right);
std::string text_of(const Type& type);

// What minSizeInBits and its three kin return.
std::int64_t size_of(const Type& type, Builtin measure);

// The types of the innermost fields, in order, or the type itself if it has none.
std::vector<const Type*> leaves_of(const Type& type);

// Whether the type, or that of any part of its values, is of this kind.
bool contains(const Type& type, Type::Kind kind);

}  // namespace interlock::p4
