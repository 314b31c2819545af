#include <algorithm>

#include "interlock/error.hpp"
#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

bool fits_in_header(const Type& type) {
  using enum Type::Kind;
  if (type.is(structure)) {
    return std::ranges::all_of(type.fields, [](const Type::Field& field) {
      return !field.type->is(varbit) && fits_in_header(*field.type);
    });
  }
  if (type.is(stack)) return !type.element->is(varbit) && fits_in_header(*type.element);
  return type.underlying().is(bits, varbit, boolean, variable, any);
}

}  // namespace

bool is_storable(const Type& type) {
  using enum Type::Kind;
  if (type.is(tuple)) {
    return std::ranges::all_of(type.fields,
                               [](const Type::Field& field) { return is_storable(*field.type); });
  }
  return type.has_named_fields() ||
         type.is(boolean, bits, varbit, error, enumeration, new_type, stack, variable);
}

const Type* Checker::make(Position at, Type type) {
  try {
    return types_.make(std::move(type));
  } catch (const Error& error) {
    reject(at, "{}", error.what());
  }
}

const Type* Checker::resolve(TypeName& name) {
  using enum TypeName::Kind;
  switch (name.kind) {
    case none:
      return types_.simple(Type::Kind::none);
    case boolean:
      return types_.simple(Type::Kind::boolean);
    case error:
      return types_.simple(Type::Kind::error);
    case match_kind:
      return types_.simple(Type::Kind::match_kind);
    case string:
      return types_.simple(Type::Kind::string);
    case integer:
      return types_.simple(Type::Kind::integer);
    case any:
      return types_.simple(Type::Kind::any);
    case bit:
      return types_.bits(name.size == nullptr ? 1 : constant_number(name.size, "a width", 0, kMaxWidth));
    case signed_bit:
      return types_.bits(constant_number(name.size, "a signed width", 1, kMaxWidth), true);
    case varbit:
      return make(name.at, {Type::Kind::varbit, constant_number(name.size, "a width", 0, kMaxWidth)});
    case named:
      return resolve_named(name, find(name.name, name.global, name.at), false);
    default:
      break;
  }
  const std::vector<const Type*> inner = resolve_arguments(name.arguments);
  if (name.kind == tuple) {
    Type type{Type::Kind::tuple};
    for (const Type* field : inner) {
      if (field->is_object() || field->is(Type::Kind::none, Type::Kind::any)) {
        reject(name.at, "a tuple cannot hold {}", text_of(*field));
      }
      type.fields.push_back({{}, field});
    }
    return make(name.at, std::move(type));
  }
  if (inner.size() != 1) reject(name.at, "a list has one type of element");
  if (name.kind == list) return make(name.at, {.kind = Type::Kind::list, .element = inner[0]});
  if (!is_storable(*inner[0])) reject(name.at, "a stack cannot hold {}", text_of(*inner[0]));
  return make(name.at, {.kind = Type::Kind::stack,
                        .size = constant_number(name.size, "the size of a stack", 0, kMaxTypeParts),
                        .element = inner[0]});
}

std::vector<const Type*> Checker::resolve_arguments(const std::vector<TypeName*>& names) {
  std::vector<const Type*> types(names.size());
  std::ranges::transform(names, types.begin(), [&](TypeName* name) { return resolve(*name); });
  return types;
}

const Type* Checker::resolve_named(TypeName& name, const Decl& decl, bool may_be_generic) {
  if (!decl.declares_type()) reject(name.at, "{} is not a type", name.name);
  if (name.specialized) return specialize(decl, resolve_arguments(name.arguments), name.at);
  if (!decl.type_parameters.empty() && !may_be_generic) reject(name.at, "{} needs type arguments", name.name);
  return decl.type;
}

const Type* Checker::specialize(const Decl& decl, const std::vector<const Type*>& arguments, Position at) {
  if (arguments.size() != decl.type_parameters.size() || arguments.empty()) {
    reject(at, "{} takes {} type arguments, not {}", decl.name, decl.type_parameters.size(),
           arguments.size());
  }
  for (const Type* argument : arguments) {
    if (argument->is(Type::Kind::package) || (argument->is_object() && argument->decl->body != nullptr)) {
      reject(at, "{} cannot be a type argument", text_of(*argument));
    }
  }
  const Type* type = nullptr;
  try {
    type = types_.substitute(decl.type, bindings_of(decl.type_parameters, arguments));
  } catch (const Error& error) {
    reject(at, "{}", error.what());
  }
  check_fields(*type, at);
  return type;
}

// The type that a declaration introduces, applied to its own type parameters.
const Type* Checker::own_type(Decl& decl, Type::Kind kind) {
  Type type{.kind = kind, .decl = &decl};
  for (Decl* parameter : decl.type_parameters) {
    parameter->type = make(parameter->at, {.kind = Type::Kind::variable, .decl = parameter});
    type.arguments.push_back(parameter->type);
  }
  return make(decl.at, std::move(type));
}

void Checker::type_parameters(Decl& decl) {
  for (Decl* parameter : decl.type_parameters) {
    if (parameter->type == nullptr)
      parameter->type = make(parameter->at, {.kind = Type::Kind::variable, .decl = parameter});
    define(*parameter);
  }
}

void Checker::check_fields(const Type& type, Position at) const {
  using enum Type::Kind;

  for (std::size_t i = 0; i < type.fields.size(); ++i) {
    const Type& field = *type.fields[i].type;
    const Position where = at == type.decl->at ? type.decl->members[i]->at : at;
    const bool allowed = type.is(header)         ? fits_in_header(field)
                         : type.is(header_union) ? field.is(header, variable)
                                                 : is_storable(field);
    if (!allowed)
      reject(where, "the field {} of {} cannot be of type {}", type.fields[i].name, type.decl->name,
             text_of(field));
  }
}

void Checker::aggregate(Decl& decl) {
  {
    const Scope scope(*this);
    Type type = *own_type(decl, decl.kind == Decl::Kind::header      ? Type::Kind::header
                                : decl.kind == Decl::Kind::structure ? Type::Kind::structure
                                                                     : Type::Kind::header_union);
    type_parameters(decl);
    require_distinct(decl.members);
    for (Decl* field : decl.members) {
      annotations(field->annotations);
      field->type = resolve(*field->type_name);
      type.fields.push_back({field->name, field->type});
    }
    decl.type = make(decl.at, std::move(type));
    check_fields(*decl.type, decl.at);
  }
  define(decl);
}

void Checker::enumeration(Decl& decl) {
  const Type* underlying = decl.type_name == nullptr ? nullptr : resolve(*decl.type_name);
  if (underlying != nullptr && !underlying->is(Type::Kind::bits)) {
    reject(decl.type_name->at, "an enum's underlying type must be bit<> or int<>, not {}",
           text_of(*underlying));
  }
  decl.type = make(decl.at, {.kind = Type::Kind::enumeration, .decl = &decl, .element = underlying});
  require_distinct(decl.members);
  {
    const Scope scope(*this);
    for (std::size_t i = 0; i < decl.members.size(); ++i) {
      Decl& member = *decl.members[i];
      if (underlying == nullptr) {
        member.value = program_.tree.add(Expr::Kind::number, member.at);
        fold(*member.value, {static_cast<std::int64_t>(i)});
        continue;
      }
      expression(*member.value);
      const Value* given = member.value->constant;
      if (given == nullptr) reject(member.value->at, "the value of an enum's member must be a constant");
      if (fitted(given->number, *underlying) != given->number) {
        reject(member.value->at, "{} does not fit in {}", given->number.text(), text_of(*underlying));
      }
      convert(member.value, *underlying);
      member.type = underlying;
      define(member);
    }
  }
  define(decl);
}

void Checker::alias(Decl& decl) {
  for (Decl* inner : decl.members) declaration(*inner);
  decl.type = resolve(*decl.type_name);
  if (decl.type->is(Type::Kind::none)) reject(decl.type_name->at, "void cannot be given a name");
  if (decl.kind == Decl::Kind::new_type) {
    if (!decl.type->is(Type::Kind::bits, Type::Kind::boolean, Type::Kind::new_type)) {
      reject(decl.type_name->at, "`type` applies to bit<>, int<> and bool, not to {}", text_of(*decl.type));
    }
    decl.type = make(decl.at, {.kind = Type::Kind::new_type, .decl = &decl, .element = decl.type});
  }
  define(decl);
}

}  // namespace interlock::p4
