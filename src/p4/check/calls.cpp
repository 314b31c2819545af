#include <algorithm>
#include <array>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

constexpr auto kBuiltinMethods = std::to_array<std::pair<std::string_view, Builtin>>({
    {"isValid", Builtin::is_valid},
    {"setValid", Builtin::set_valid},
    {"setInvalid", Builtin::set_invalid},
    {"push_front", Builtin::push_front},
    {"pop_front", Builtin::pop_front},
    {"minSizeInBits", Builtin::min_bits},
    {"minSizeInBytes", Builtin::min_bytes},
    {"maxSizeInBits", Builtin::max_bits},
    {"maxSizeInBytes", Builtin::max_bytes},
});

bool has_builtin(const Type& type, Builtin builtin) {
  using enum Type::Kind;
  if (builtin == Builtin::is_valid) return type.is(header, header_union);
  if (builtin <= Builtin::set_invalid) return type.is(header);
  if (builtin <= Builtin::pop_front) return type.is(stack);
  return is_storable(type) && !type.underlying().is(error, enumeration);
}

bool accepts(const Decl& candidate, const Expr& call) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < overloaded_parameters(candidate).size(); ++i) {
    const Decl& parameter = *overloaded_parameters(candidate)[i];
    const bool given = i < call.arguments.size() && call.arguments[i].name.empty();
    if (given || std::ranges::count(call.arguments, parameter.name, &Argument::name) > 0) {
      ++used;
    } else if (parameter.value == nullptr && find_annotation(parameter.annotations, "optional") == nullptr) {
      return false;
    }
  }
  return used == call.arguments.size();
}

bool can_emit(const Type& type) {
  using enum Type::Kind;
  if (type.is(stack)) return can_emit(*type.element);
  if (!type.is(structure, tuple, record)) return type.is(header, header_union, variable);
  return std::ranges::all_of(type.fields, [](const Type::Field& field) { return can_emit(*field.type); });
}

std::vector<Decl*> members_named(const Decl& owner, std::string_view name) {
  std::vector<Decl*> found;
  std::ranges::copy_if(owner.members, std::back_inserter(found),
                       [&](const Decl* member) { return member->name == name; });
  return found;
}

}  // namespace

const Decl& Checker::choose(const std::vector<Decl*>& candidates, const Expr& call,
                            std::string_view name) const {
  if (candidates.size() == 1) return *candidates[0];
  std::vector<Decl*> fitting;
  std::ranges::copy_if(candidates, std::back_inserter(fitting),
                       [&](const Decl* decl) { return accepts(*decl, call); });
  if (fitting.empty()) reject(call.at, "no declaration of {} takes these arguments", name);
  if (fitting.size() > 1) reject(call.at, "more than one declaration of {} takes these arguments", name);
  return *fitting[0];
}

void Checker::call(Expr& expr) {
  Expr& callee = *expr.operands[0];
  if (callee.kind == Expr::Kind::member) return method_call(expr);
  if (callee.kind != Expr::Kind::name) reject(expr.at, "this cannot be called");
  const Decl& decl = choose(overloads(callee.text, callee.global, callee.at), expr, callee.text);
  if (decl.kind == Decl::Kind::action) {
    if (in_parser() || in(Decl::Kind::function) || context_.table != nullptr ||
        (context_.block == nullptr && context_.callable == nullptr)) {
      reject(expr.at, "an action may be called only from a control or another action");
    }
    const Scope scope(*this);
    context_.in_argument = true;
    return action_call(expr, Binding::whole);
  }
  if (decl.kind != Decl::Kind::function && decl.kind != Decl::Kind::method)
    reject(expr.at, "{} cannot be called", callee.text);
  invoke(expr, decl, {});
}

void Checker::invoke(Expr& expr, const Decl& decl, Bindings known) {
  if (!expr.type_arguments.empty() && expr.type_arguments.size() != decl.type_parameters.size()) {
    reject(expr.at, "{} takes {} type arguments", decl.name, decl.type_parameters.size());
  }
  known.merge(bindings_of(decl.type_parameters, resolve_arguments(expr.type_arguments)));
  expr.decl = &decl;
  bind(expr, decl.parameters, decl.type_parameters, std::move(known));
  for (const Type* type : expr.bound) {
    if (type->is(Type::Kind::parser, Type::Kind::control, Type::Kind::package))
      reject(expr.at, "{} cannot be a type argument", text_of(*type));
  }
  // An extern function that returns an object is a way to construct it.
  expr.known = expr.type->is(Type::Kind::external) &&
               std::ranges::all_of(expr.arguments, &Expr::known, &Argument::value);
  if (decl.kind == Decl::Kind::method) check_core_call(expr);
}

void Checker::method_call(Expr& expr) {
  const Expr& callee = *expr.operands[0];
  Expr& receiver = *callee.operands[0];
  if (receiver.kind == Expr::Kind::type && callee.text == "apply") direct_application(receiver);
  if (receiver.kind == Expr::Kind::type) receiver.type = resolve(*receiver.type_name);
  const Type& type = expression(receiver);
  if (builtin_call(expr)) return;
  if (receiver.kind == Expr::Kind::type)
    reject(callee.at, "{} is a type, and has no method {}", text_of(type), callee.text);
  if (callee.text == "apply" && type.is(Type::Kind::table, Type::Kind::parser, Type::Kind::control))
    return apply(expr);
  const std::vector<Decl*> methods =
      type.is(Type::Kind::external) ? members_named(*type.decl, callee.text) : std::vector<Decl*>();
  if (methods.empty() || methods[0]->kind != Decl::Kind::method)
    reject(callee.at, "{} has no method {}", text_of(type), callee.text);
  invoke(expr, choose(methods, expr, callee.text), bindings_of(type.decl->type_parameters, type.arguments));
}

bool Checker::builtin_call(Expr& expr) {
  const Expr& callee = *expr.operands[0];
  const Expr& receiver = *callee.operands[0];
  const Type& type = *receiver.type;
  const auto* found =
      std::ranges::find(kBuiltinMethods, callee.text, [](const auto& method) { return method.first; });
  if (found == kBuiltinMethods.end() || !has_builtin(type, found->second)) return false;
  const Builtin builtin = expr.builtin = found->second;
  if (builtin < Builtin::min_bits && receiver.kind == Expr::Kind::type) return false;
  const bool shifts = builtin == Builtin::push_front || builtin == Builtin::pop_front;
  if (expr.arguments.size() != (shifts ? 1 : 0) || !expr.type_arguments.empty()) {
    reject(expr.at, "{} takes {}", callee.text, shifts ? "one argument" : "no argument");
  }
  if (builtin >= Builtin::min_bits) {
    expr.type = types_.simple(Type::Kind::integer);
    expr.known = true;
    if (!type.generic) fold(expr, {size_of(type, builtin)});
  } else if (builtin == Builtin::is_valid) {
    expr.type = types_.simple(Type::Kind::boolean);
    if (receiver.constant != nullptr) fold(expr, {is_valid(*receiver.constant, type) ? 1 : 0});
  } else {
    if (!receiver.writable) reject(expr.at, "{} changes its object, which cannot be written to", callee.text);
    if (shifts && !(expression(*expr.arguments[0].value).is_number() && expr.arguments[0].value->known &&
                    expr.arguments[0].value->constant == nullptr)) {
      constant_number(expr.arguments[0].value, "the count", 0, INT32_MAX);
    }
    expr.type = types_.simple(Type::Kind::none);
  }
  return true;
}

// Turns the type in `T.apply()` into the name of an instance of its own.
void Checker::direct_application(Expr& receiver) {
  if (context_.block == nullptr || context_.callable != nullptr)
    reject(receiver.at, "{} cannot be applied here", receiver.text);
  Decl* decl = program_.tree.add(Decl::Kind::instance, receiver.at, receiver.text);
  decl->value = &program_.tree.exprs.emplace_back(receiver);
  decl->value->kind = Expr::Kind::construct;
  construct(*decl->value);
  decl->type = decl->value->type;
  decl->owner = context_.block;
  context_.block->members.push_back(decl);
  receiver.kind = Expr::Kind::name;
  receiver.decl = decl;
  receiver.type = decl->type;
}

void Checker::apply(Expr& expr) {
  const Type& type = *expr.operands[0]->operands[0]->type;
  expr.builtin = Builtin::apply;
  expr.decl = type.decl;
  if (context_.callable != nullptr || context_.in_argument || context_.block == nullptr ||
      in_parser() != type.is(Type::Kind::parser) || !expr.type_arguments.empty()) {
    reject(expr.at, "{} cannot be applied here", text_of(type));
  }
  expr.type = type.is(Type::Kind::table)
                  ? make(expr.at, {.kind = Type::Kind::table_result, .decl = type.decl})
                  : types_.simple(Type::Kind::none);
  bind(expr, type.decl->parameters, type.decl->type_parameters,
       bindings_of(type.decl->type_parameters, type.arguments));
}

// What the specification asks of calls to the core library, beyond their declarations.
void Checker::check_core_call(Expr& expr) {
  using enum Type::Kind;
  const std::string name = extern_name(*expr.decl);
  const Argument* first = argument_at(expr, 0);
  if (name == "packet_in.lookahead" && (!is_storable(*expr.type) || contains(*expr.type, varbit))) {
    reject(expr.at, "lookahead needs a type of fixed width, not {}", text_of(*expr.type));
  }
  if (first == nullptr) return;
  const Type& type = *first->type;
  const Position at = first->value->at;
  if (name == "verify" && !in_parser()) reject(expr.at, "verify may be called only in a parser");
  if (name == "static_assert" && first->value->constant != nullptr) {
    const Argument* message = argument_at(expr, 1);
    if (!first->value->constant->number)
      reject(at, "static assertion failed{}", message != nullptr ? ": " + text_of(*message->value) : "");
    fold(expr, {1});
  }
  if (name == "packet_out.emit" && !can_emit(type))
    reject(at, "emit takes headers, and stacks, unions and structs of them, not {}", text_of(type));
  if (name != "packet_in.extract" || type.is(variable)) return;
  if (!type.is(header)) reject(at, "extract takes a header, not {}", text_of(type));
  if (std::ranges::count_if(type.fields, [](const Type::Field& field) { return field.type->is(varbit); }) >
      1) {
    reject(at, "a header with more than one varbit field cannot be extracted");
  }
  if (contains(type, varbit) != (expr.arguments.size() == 2))
    reject(at, "extract takes a size if, and only if, the header has a varbit field");
}

void Checker::construct(Expr& expr, bool declared) {
  using enum Type::Kind;
  TypeName& name = *expr.type_name;
  const Type& type =
      name.kind != TypeName::Kind::named
          ? *resolve(name)
          : *resolve_named(name, choose(overloads(name.name, name.global, name.at), expr, name.name), true);
  if (!type.is_object() || (type.is(parser, control) && type.decl->body == nullptr))
    reject(expr.at, "{} cannot be instantiated", text_of(type));
  const Decl& decl = *type.decl;
  const bool misplaced = context_.block != nullptr && !type.is(external) && decl.kind != context_.block->kind;
  if (misplaced || (context_.callable != nullptr && !type.is(external)))
    reject(expr.at, "{} cannot be instantiated here", decl.name);
  expr.decl = &decl;
  if (type.is(external)) {
    const std::vector<Decl*> constructors = members_named(decl, decl.name);
    if (constructors.empty()) reject(expr.at, "{} has no constructor", decl.name);
    if (!declared && std::ranges::any_of(decl.members, &Decl::abstract))
      reject(expr.at, "{} has abstract methods, so its instances must be declared", decl.name);
    expr.decl = &choose(constructors, expr, decl.name);
  }
  Bindings known;
  if (&type != decl.type) known = bindings_of(decl.type_parameters, type.arguments);
  // A generic parser or control learns its types from where it is applied or passed.
  if (known.empty() && type.is(parser, control)) {
    for (const Decl* variable : decl.type_parameters) known[variable] = types_.simple(any);
  }
  bind(expr, type.is(external) ? expr.decl->parameters : decl.constructor_parameters, decl.type_parameters,
       std::move(known));
  expr.type = types_.substitute(decl.type, bindings_of(decl.type_parameters, expr.bound));
  expr.known = true;
}

}  // namespace interlock::p4
