#include <algorithm>

#include "p4/check/checker.hpp"

namespace interlock::p4 {
namespace {

bool holds_literal(const Type& type) {
  using enum Type::Kind;
  return contains(type, integer) || contains(type, record) || contains(type, invalid) ||
         contains(type, defaults);
}

bool is_default(const Argument& argument) {
  return argument.parameter->value != nullptr && argument.parameter->value->at == argument.value->at;
}

}  // namespace

std::vector<const Type*> Checker::apply_types(const Type& block) {
  const Bindings bindings = bindings_of(block.decl->type_parameters, block.arguments);
  std::vector<const Type*> types;
  types.reserve(block.decl->parameters.size());
  for (const Decl* parameter : block.decl->parameters)
    types.push_back(types_.substitute(parameter->type, bindings));
  return types;
}

// Whether a value of type `given` serves as it is. Parsers and controls do if they are applied alike.
bool Checker::fits(const Type& wanted, const Type& given) {
  using enum Type::Kind;
  if (wanted.is(any) || same(wanted, given)) return true;
  if (wanted.kind != given.kind) return false;
  const auto agree = [&](const Type* a, const Type* b) { return b->is(any) || fits(*a, *b); };
  if (wanted.is(parser, control)) {
    const std::vector<const Type*> left = apply_types(wanted);
    const std::vector<const Type*> right = apply_types(given);
    for (std::size_t i = 0; i < left.size(); ++i) {
      const Decl& parameter = *wanted.decl->parameters[i];
      const bool optional =
          parameter.value != nullptr || find_annotation(parameter.annotations, "optional") != nullptr;
      if (i < right.size()
              ? parameter.direction != given.decl->parameters[i]->direction || !agree(left[i], right[i])
              : !optional)
        return false;
    }
    return right.size() <= left.size();
  }
  return wanted.decl != nullptr && wanted.decl == given.decl &&
         std::ranges::equal(wanted.arguments, given.arguments, agree);
}

// Binds the variables in `wanted` that are still open. Whether the types then agree is for `pass` to say.
void Checker::infer(const Type& wanted, const Type& given, Bindings& bindings, bool from_literals) {
  using enum Type::Kind;
  if (!wanted.generic || given.is(any)) return;
  if (wanted.is(variable)) {
    const auto open = bindings.find(wanted.decl);
    if (open != bindings.end() && open->second == nullptr &&
        (from_literals || !(holds_literal(given) || given.is(tuple, enumeration)))) {
      open->second = &given;
    }
    return;
  }
  const auto each = [&](const std::vector<const Type*>& left, const std::vector<const Type*>& right) {
    for (std::size_t i = 0; i < std::min(left.size(), right.size()); ++i)
      infer(*left[i], *right[i], bindings, from_literals);
  };
  if (wanted.is(parser, control) && wanted.kind == given.kind)
    return each(apply_types(wanted), apply_types(given));
  if (wanted.decl != nullptr && wanted.decl == given.decl) return each(wanted.arguments, given.arguments);
  if (wanted.element != nullptr && given.element != nullptr)
    infer(*wanted.element, *given.element, bindings, from_literals);
  for (std::size_t i = 0; i < given.fields.size() && given.is(tuple, record); ++i) {
    const std::size_t place =
        given.is(tuple) ? i
                        : std::ranges::find(wanted.fields, given.fields[i].name, &Type::Field::name) -
                              wanted.fields.begin();
    if (wanted.element != nullptr || place < wanted.fields.size())
      infer(wanted.part(place), *given.fields[i].type, bindings, from_literals);
  }
}

void Checker::match_arguments(Expr& call, const std::vector<Decl*>& parameters, Binding binding) {
  std::vector<bool> given(parameters.size());
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    Argument& argument = call.arguments[i];
    const Position at = argument.value->at;
    if (argument.name.empty() != call.arguments[0].name.empty()) reject(at, "name all arguments or none");
    const std::size_t place =
        argument.name.empty()
            ? i
            : std::ranges::find(parameters, argument.name, &Decl::name) - parameters.begin();
    if (place >= parameters.size()) {
      if (argument.name.empty()) reject(at, "too many arguments: there are {} parameters", parameters.size());
      reject(at, "there is no parameter {}", argument.name);
    }
    if (given[place]) reject(at, "{} is given twice", argument.name);
    given[place] = true;
    argument.parameter = parameters[place];
    if (binding == Binding::data_plane_only && argument.parameter->direction == Direction::none) {
      reject(at, "{} cannot be given here: the control plane sets it", argument.parameter->name);
    }
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const Decl& parameter = *parameters[i];
    if (given[i] || (binding == Binding::data_plane_only && parameter.direction == Direction::none)) continue;
    if (parameter.value != nullptr) {
      call.arguments.push_back(
          {parameter.name, &program_.tree.exprs.emplace_back(*parameter.value), &parameter});
    } else if (find_annotation(parameter.annotations, "optional") == nullptr) {
      reject(call.at, "the parameter {} has no argument", parameter.name);
    }
  }
}

void Checker::pass(const Expr& call, Argument& argument) {
  const Decl& parameter = *argument.parameter;
  const Type& type = *argument.type;
  Expr*& value = argument.value;
  if (value->kind == Expr::Kind::any) {
    if (parameter.direction != Direction::out) reject(value->at, "_ may stand only for an out parameter");
    if (type.is(Type::Kind::any))
      reject(value->at, "the type of {} cannot be inferred from _", parameter.name);
    return;
  }
  if (value->type->is(Type::Kind::none, Type::Kind::table, Type::Kind::set, Type::Kind::table_result,
                      Type::Kind::action_run)) {
    reject(value->at, "{} cannot be an argument", text_of(*value->type));
  }
  if (writes(parameter.direction)) {
    if (!value->writable) reject(value->at, "{} is written to, but this argument cannot be", parameter.name);
    if (!fits(type, *value->type))
      reject(value->at, "expected a value of type {}, not {}", text_of(type), text_of(*value->type));
    return;
  }
  if (type.is(Type::Kind::integer) && value->type->is(Type::Kind::bits) &&
      call.decl->kind == Decl::Kind::method)
    return;
  convert(value, type);
  if (parameter.direction == Direction::in && contains(*value->type, Type::Kind::integer)) {
    reject(value->at, "the width of this number cannot be inferred: write it as, for example, 32w1");
  }
  if (parameter.direction == Direction::in &&
      (value->type->is_object() || value->type->is(Type::Kind::string))) {
    reject(value->at, "{} has a direction, so it cannot be of type {}", parameter.name,
           text_of(*value->type));
  }
  if (call.kind == Expr::Kind::construct && !value->known)
    reject(value->at, "a constructor's argument must be known at compile time");
}

// Checks the arguments, and leaves the types of `variables` in call.bound. `known` holds the types of the
// enclosing declaration's variables, and of any in `variables` that were spelt out.
void Checker::bind(Expr& call, const std::vector<Decl*>& parameters, const std::vector<Decl*>& variables,
                   Bindings known, Binding binding) {
  match_arguments(call, parameters, binding);
  Bindings open;
  for (const Decl* variable : variables) {
    const auto found = known.find(variable);
    if (found == known.end() || found->second->is(Type::Kind::any)) open[variable] = nullptr;
  }
  for (const Argument& argument : call.arguments) expression(*argument.value);
  for (const bool from_literals : {false, true}) {
    for (const Argument& argument : call.arguments) {
      if (!is_default(argument) || (from_literals && !argument.value->type->generic))
        infer(*argument.parameter->type, *argument.value->type, open, from_literals);
    }
  }
  for (const auto& [variable, type] : open) {
    const bool excused =
        known.contains(variable) || std::ranges::any_of(parameters, [](const Decl* parameter) {
          return find_annotation(parameter->annotations, "optional") != nullptr ||
                 parameter->type->is_object();
        });
    if (type == nullptr && !excused)
      reject(call.at, "the type {} cannot be inferred: give it in <>", variable->name);
    known[variable] = type != nullptr ? type : types_.simple(Type::Kind::any);
  }
  for (const Decl* variable : variables) call.bound.push_back(known[variable]);
  for (Argument& argument : call.arguments) {
    argument.type = types_.substitute(argument.parameter->type, known);
    if (is_default(argument)) argument.value->type = types_.substitute(argument.value->type, known);
    pass(call, argument);
  }
  if (call.kind == Expr::Kind::call && call.type == nullptr)
    call.type = types_.substitute(call.decl->type, known);
}

}  // namespace interlock::p4
