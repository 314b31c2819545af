#include <algorithm>
#include <set>

#include "p4/check/checker.hpp"

namespace interlock::p4 {

void Checker::check() {
  // All declarations of errors make up one type, wherever they stand.
  std::vector<Decl*> errors;
  for (const Decl* decl : program_.tree.top) {
    if (decl->kind == Decl::Kind::errors)
      errors.insert(errors.end(), decl->members.begin(), decl->members.end());
  }
  require_distinct(errors);
  for (const Decl* error : errors) program_.errors.push_back(error->name);
  std::set<std::string_view> actions;
  for (Decl* decl : program_.tree.top) {
    declaration(*decl);
    if (decl->name == "NoAction" && (decl->kind != Decl::Kind::action || !decl->parameters.empty())) {
      reject(decl->at, "NoAction must be an action without parameters");
    }
    if (std::string_view name = public_name(decl->annotations, decl->name);
        decl->kind == Decl::Kind::action) {
      if (name.starts_with('.')) name.remove_prefix(1);
      if (!actions.insert(name).second)
        reject(decl->at, "the control plane already knows an action as {}", name);
    }
    if (decl->name != "main" || decl->kind == Decl::Kind::function) continue;
    if (decl->kind != Decl::Kind::instance || !decl->type->is(Type::Kind::package)) {
      reject(decl->at, "main must be an instance of a package");
    }
    program_.main = decl;
  }
}

void Checker::check_placement(const Decl& decl) const {
  using enum Decl::Kind;
  const Decl::Kind kind = decl.kind;
  bool allowed = kind != variable && kind != table && kind != value_set && kind != state;
  if (context_.self != nullptr && context_.callable == nullptr) {
    allowed = kind == function || kind == instance;
  } else if (level_ > 0) {
    allowed = kind == constant || kind == variable || kind == instance ||
              (in_parser() ? kind == value_set : kind == action || kind == table);
  }
  if (!allowed) reject(decl.at, "{} cannot be declared here", decl.name.empty() ? "this" : decl.name);
}

void Checker::declaration(Decl& decl) {
  using enum Decl::Kind;
  check_placement(decl);
  annotations(decl.annotations);
  decl.owner = context_.callable != nullptr ? context_.callable : context_.block;
  switch (decl.kind) {
    case constant:
    case variable:
      return Checker::variable(decl);
    case instance:
      return Checker::instance(decl);
    case value_set:
      return Checker::value_set(decl);
    case table:
      return Checker::table(decl);
    case action:
    case function:
    case method:
      callable(decl);
      return define(decl);
    case external:
      return Checker::external(decl);
    case parser:
    case control:
    case package:
      return block(decl);
    case structure:
    case header:
    case header_union:
      return aggregate(decl);
    case enumeration:
      return Checker::enumeration(decl);
    case alias:
    case new_type:
      return Checker::alias(decl);
    case match_kinds:
      for (Decl* kind : decl.members) {
        kind->type = types_.simple(Type::Kind::match_kind);
        kind->value = program_.tree.add(Expr::Kind::number, kind->at);
        fold(*kind->value, {intern(std::string(kind->name))});
        if (!match_kinds_.emplace(kind->name, kind).second)
          reject(kind->at, "{} is already declared", kind->name);
      }
      return;
    default:
      return;
  }
}

void Checker::variable(Decl& decl) {
  using enum Type::Kind;
  decl.type = resolve(*decl.type_name);
  const bool constant = decl.kind == Decl::Kind::constant;
  if (constant ? decl.type->is_object() || decl.type->is(none)
               : !is_storable(*decl.type) && !decl.type->is(list)) {
    reject(decl.type_name->at, "a {} cannot be of type {}", constant ? "constant" : "variable",
           text_of(*decl.type));
  }
  if (decl.value != nullptr) expect(decl.value, *decl.type);
  if (constant && !decl.value->known)
    reject(decl.value->at, "the value of {} is not known at compile time", decl.name);
  define(decl);
}

void Checker::parameter(const Decl& owner, Decl& decl, bool of_constructor) {
  using enum Type::Kind;
  annotations(decl.annotations);
  const Type& type = *(decl.type = resolve(*decl.type_name));
  const bool is_action = owner.kind == Decl::Kind::action;
  const bool is_block = type.is(parser, control, package);
  if (decl.direction != Direction::none && (of_constructor || type.is_object() || type.is(string, integer))) {
    reject(decl.at, "{} cannot have a direction, as a {}parameter of type {}", decl.name,
           of_constructor ? "constructor " : "", text_of(type));
  }
  const bool of_extern = owner.kind == Decl::Kind::method || owner.kind == Decl::Kind::constructor;
  const bool of_package = owner.kind == Decl::Kind::package;
  if (type.is(none) || (is_action && type.is(external, integer)) ||
      (is_block && !of_constructor && !of_extern) || (is_block && type.decl->body != nullptr) ||
      (type.is(package) && !of_package)) {
    reject(decl.type_name->at, "this parameter cannot be of type {}", text_of(type));
  }
  const bool optional = find_annotation(decl.annotations, "optional") != nullptr;
  if (optional &&
      ((owner.body != nullptr && (of_constructor || !owner.declares_type())) || decl.value != nullptr))
    reject(decl.at, "{} cannot be @optional", decl.name);
  if (decl.value == nullptr) return;
  if (writes(decl.direction))
    reject(decl.at, "{} is written to, so it cannot have a default value", decl.name);
  expression(*decl.value);
  if (!type.generic) convert(decl.value, type);
  if (!decl.value->known) reject(decl.value->at, "a default value must be known at compile time");
}

void Checker::parameters(Decl& owner, const std::vector<Decl*>& parameters, bool of_constructor) {
  bool from_control_plane = false;
  for (Decl* decl : parameters) {
    parameter(owner, *decl, of_constructor);
    decl->owner = &owner;
    if (from_control_plane && decl->direction != Direction::none) {
      reject(decl->at, "an action's parameters without a direction must come last");
    }
    from_control_plane = owner.kind == Decl::Kind::action && decl->direction == Direction::none;
  }
  for (Decl* decl : parameters) define(*decl);
}

void Checker::callable(Decl& decl) {
  const Scope scope(*this);
  type_parameters(decl);
  decl.type = decl.type_name != nullptr ? resolve(*decl.type_name) : types_.simple(Type::Kind::none);
  if (decl.type->is(Type::Kind::parser, Type::Kind::control, Type::Kind::package) ||
      (decl.abstract && decl.type->is(Type::Kind::integer))) {
    reject(decl.type_name->at, "{} cannot return {}", decl.name, text_of(*decl.type));
  }
  parameters(decl, decl.parameters, decl.kind == Decl::Kind::constructor);
  if (decl.body == nullptr) return;
  context_.callable = &decl;
  statements(*decl.body);
  if (!decl.type->is(Type::Kind::none) && !always_returns(*decl.body)) {
    reject(decl.at, "{} does not return a value on every path", decl.name);
  }
}

void Checker::external(Decl& decl) {
  decl.type = own_type(decl, Type::Kind::external);
  define(decl);
  const Scope scope(*this);
  type_parameters(decl);
  require_distinct(decl.members);
  for (Decl* method : decl.members) {
    if (method->kind == Decl::Kind::method && method->name == decl.name) {
      reject(method->at, "a constructor has no return type");
    }
    annotations(method->annotations);
    method->owner = &decl;
    callable(*method);
  }
}

void Checker::block(Decl& decl) {
  decl.type = own_type(decl, decl.kind == Decl::Kind::parser    ? Type::Kind::parser
                             : decl.kind == Decl::Kind::control ? Type::Kind::control
                                                                : Type::Kind::package);
  {
    const Scope scope(*this);
    type_parameters(decl);
    parameters(decl, decl.parameters, false);
    parameters(decl, decl.constructor_parameters, true);
    const Scope locals(*this);
    context_.block = &decl;
    // Applying a type directly adds an instance to the members, so a copy is walked.
    for (Decl* local : std::vector(decl.members)) {
      if (!in_parser() || local->kind != Decl::Kind::state) declaration(*local);
    }
    if (decl.body != nullptr) in_parser() ? states(decl) : statement(*decl.body);
  }
  define(decl);
}

void Checker::instance(Decl& decl) {
  construct(*decl.value, true);
  decl.type = decl.value->type;
  if (level_ == 0 && decl.type->is(Type::Kind::parser, Type::Kind::control)) {
    reject(decl.at, "a parser or a control cannot be instantiated at the top level");
  }
  abstract_methods(decl);
  for (TypeName* array = decl.type_name; array != nullptr && array->kind == TypeName::Kind::stack;
       array = array->arguments[0]) {
    if (!decl.value->type->is(Type::Kind::external))
      reject(decl.at, "only externs can be instantiated as an array");
    decl.type = make(decl.at, {.kind = Type::Kind::stack,
                               .size = constant_number(array->size, "the size of an array", 1, kMaxTypeParts),
                               .element = decl.type});
  }
  define(decl);
}

void Checker::abstract_methods(Decl& decl) {
  std::vector<Decl*> open;
  if (decl.type->is(Type::Kind::external)) {
    std::ranges::copy_if(decl.type->decl->members, std::back_inserter(open), &Decl::abstract);
  }
  if (decl.abstract && open.empty())
    reject(decl.at, "{} has no abstract method to define", text_of(*decl.type));
  const Scope scope(*this);
  context_.self = decl.type;
  for (Decl* given : decl.members) {
    declaration(*given);
    if (given->kind != Decl::Kind::function) continue;
    const auto wanted = std::ranges::find(open, given->name, &Decl::name);
    if (wanted == open.end())
      reject(given->at, "{} has no abstract method {}", text_of(*decl.type), given->name);
    Bindings bindings = bindings_of(decl.type->decl->type_parameters, decl.type->arguments);
    for (std::size_t i = 0; i < std::min(given->type_parameters.size(), (*wanted)->type_parameters.size());
         ++i) {
      bindings[(*wanted)->type_parameters[i]] = given->type_parameters[i]->type;
    }
    const auto agrees = [&](const Decl* declared, const Decl* defined) {
      return declared->direction == defined->direction &&
             fits(*types_.substitute(declared->type, bindings), *defined->type);
    };
    // Trailing @optional parameters may be left out.
    std::vector<Decl*> parameters = (*wanted)->parameters;
    while (parameters.size() > given->parameters.size() &&
           find_annotation(parameters.back()->annotations, "optional") != nullptr) {
      parameters.pop_back();
    }
    if (!agrees(*wanted, given) || !std::ranges::equal(parameters, given->parameters, agrees)) {
      reject(given->at, "{} differs from its declaration at {}", given->name,
             program_.source.where((*wanted)->at));
    }
    open.erase(wanted);
  }
  for (const Decl* method : open) {
    if (find_annotation(method->annotations, "optional") == nullptr) {
      reject(decl.at, "{} must define the abstract method {}", decl.name, method->name);
    }
  }
}

void Checker::value_set(Decl& decl) {
  using enum Type::Kind;
  const Type* element = resolve(*decl.type_name);
  if (!element->underlying().is(bits, boolean, tuple, structure, enumeration)) {
    reject(decl.type_name->at, "a value set cannot hold {}", text_of(*element));
  }
  constant_number(decl.value, "the size of a value set", 0, INT32_MAX);
  decl.type = make(decl.at, {.kind = set, .element = element});
  define(decl);
}

}  // namespace interlock::p4
