#include "p4/syntax/parser.hpp"

namespace interlock::p4 {

// Any declaration, wherever it stands. The checker knows which belong where.
Decl* Parser::declaration() {
  Annotations notes = annotations();
  Decl* decl = bare_declaration();
  decl->annotations = std::move(notes);
  return decl;
}

Decl* Parser::bare_declaration() {
  using enum Decl::Kind;
  if (accept("const")) {
    Decl* decl = Parser::variable(constant, type());
    expect(";");
    return decl;
  }
  if (accept("extern")) return Parser::external();
  if (accept("action")) return callable(action, nullptr);
  if (accept("parser")) return block_type(parser);
  if (accept("control")) return block_type(control);
  if (accept("package")) return block_type(package);
  if (accept("typedef")) return Parser::alias(alias);
  if (accept("type")) return Parser::alias(new_type);
  if (accept("table")) return Parser::table();
  if (accept("value_set")) return Parser::value_set();
  if (at("state") && at("{", 2)) return Parser::state();
  if ((at("error") || at("match_kind")) && at("{", 1)) {
    const Token& word = take();
    return Parser::enumeration(tree_.add(word.text == "error" ? errors : match_kinds, word.at));
  }
  if (Decl* decl = derived_type()) return decl;
  return typed_declaration();
}

Decl* Parser::typed_declaration() {
  if (!at_type() && peek().kind != Token::Kind::word) expected("a declaration");
  TypeName* declared = type();
  if (at("(")) return instance(declared);
  if (at("(", 1) || at("<", 1)) return callable(Decl::Kind::function, declared);
  Decl* decl = variable(Decl::Kind::variable, declared);
  expect(";");
  return decl;
}

Decl* Parser::variable(Decl::Kind kind, TypeName* type) {
  Decl* decl = named(kind);
  decl->type_name = dimensions(type);
  if (kind == Decl::Kind::constant && !at("=")) expected("'='");
  if (accept("=")) decl->value = expression();
  return decl;
}

Decl* Parser::instance(TypeName* type) {
  Expr* construction = after_type(type);
  Decl* decl = named(Decl::Kind::instance);
  decl->value = construction;
  if (at("[")) decl->type_name = dimensions(type);
  if (accept("=")) {
    const Level level(*this);
    decl->abstract = true;
    expect("{");
    while (!accept("}")) decl->members.push_back(declaration());
  }
  expect(";");
  return decl;
}

Decl* Parser::callable(Decl::Kind kind, TypeName* result) {
  const Position position = here();
  Decl* decl = kind == Decl::Kind::constructor ? tree_.add(kind, position, name()) : named(kind);
  decl->type_name = result;
  const Level level(*this);
  if (result != nullptr) decl->type_parameters = type_parameters();
  decl->parameters = parameters();
  if (kind == Decl::Kind::action || kind == Decl::Kind::function) {
    decl->body = block();
  } else {
    expect(";");
  }
  return decl;
}

std::vector<Decl*> Parser::type_parameters() {
  std::vector<Decl*> result;
  if (!accept("<")) return result;
  if (at(">")) expected("a name");
  list_until(">", false, [&] { result.push_back(named(Decl::Kind::type_parameter)); });
  return result;
}

std::vector<Decl*> Parser::parameters() {
  std::vector<Decl*> result;
  expect("(");
  list_until(")", false, [&] {
    Annotations notes = annotations();
    Direction direction = Direction::none;
    for (const auto& [word, meaning] :
         {std::pair{"in", Direction::in}, {"out", Direction::out}, {"inout", Direction::inout}}) {
      if (direction == Direction::none && accept(word)) direction = meaning;
    }
    result.push_back(variable(Decl::Kind::parameter, type()));
    result.back()->direction = direction;
    result.back()->annotations = std::move(notes);
  });
  return result;
}

Decl* Parser::external() {
  // An object's name and type parameters are followed by a brace; a function's return type is not.
  std::size_t ahead = 1;
  if (at("<", ahead)) {
    for (++ahead; peek(ahead).kind == Token::Kind::word || at(",", ahead);) ++ahead;
    ++ahead;
  }
  if (!at("{", ahead)) return callable(Decl::Kind::method, type());
  Decl* decl = named(Decl::Kind::external);
  const Level level(*this);
  decl->type_parameters = type_parameters();
  expect("{");
  while (!accept("}")) {
    Annotations notes = annotations();
    const bool abstract = accept("abstract");
    const Level method_level(*this);
    Decl* method = at(decl->name) && at("(", 1) ? callable(Decl::Kind::constructor, nullptr)
                                                : callable(Decl::Kind::method, type());
    method->abstract = abstract;
    method->annotations = std::move(notes);
    decl->members.push_back(method);
  }
  return decl;
}

Decl* Parser::block_type(Decl::Kind kind) {
  Decl* decl = named(kind);
  const Level level(*this);
  decl->type_parameters = type_parameters();
  if (kind == Decl::Kind::package) {
    decl->constructor_parameters = parameters();
    expect(";");
    return decl;
  }
  decl->parameters = parameters();
  if (accept(";")) return decl;
  if (at("(")) decl->constructor_parameters = parameters();
  expect("{");
  while (!at("}") && !at("apply")) decl->members.push_back(declaration());
  if (kind == Decl::Kind::control) expect("apply");
  decl->body = kind == Decl::Kind::control ? block() : tree_.add(Stmt::Kind::block, here());
  expect("}");
  return decl;
}

Decl* Parser::derived_type() {
  if (accept("enum")) {
    TypeName* underlying = at("{", 1) ? nullptr : type();
    Decl* decl = named(Decl::Kind::enumeration);
    decl->type_name = underlying;
    return enumeration(decl);
  }
  for (const auto& [word, kind] : {std::pair{"struct", Decl::Kind::structure},
                                   {"header", Decl::Kind::header},
                                   {"header_union", Decl::Kind::header_union}}) {
    if (!accept(word)) continue;
    Decl* decl = named(kind);
    const Level level(*this);
    decl->type_parameters = type_parameters();
    expect("{");
    while (!accept("}")) {
      Annotations notes = annotations();
      TypeName* field_type = type();
      Decl* field = decl->members.emplace_back(named(Decl::Kind::field));
      field->type_name = dimensions(field_type);
      field->annotations = std::move(notes);
      expect(";");
    }
    return decl;
  }
  return nullptr;
}

Decl* Parser::enumeration(Decl* decl) {
  expect("{");
  if (at("}")) expected("a name");
  list_until("}", decl->kind != Decl::Kind::errors, [&] {
    decl->members.push_back(named(Decl::Kind::member));
    if (decl->type_name == nullptr) return;
    expect("=");
    decl->members.back()->value = expression();
  });
  return decl;
}

Decl* Parser::alias(Decl::Kind kind) {
  annotations();
  Decl* inner = kind == Decl::Kind::alias ? derived_type() : nullptr;
  TypeName* meaning =
      inner == nullptr
          ? type()
          : &tree_.type_names.emplace_back(TypeName{TypeName::Kind::named, inner->at, inner->name});
  Decl* decl = named(kind);
  decl->type_name = meaning;
  if (inner != nullptr) decl->members.push_back(inner);
  expect(";");
  return decl;
}

Decl* Parser::state() {
  take();
  const Level level(*this);
  const Position position = here();
  Decl* decl = tree_.add(Decl::Kind::state, position, name());
  decl->body = tree_.add(Stmt::Kind::block, here());
  expect("{");
  while (!at("}") && !at("transition")) decl->body->statements.push_back(statement_or_declaration());
  decl->transition = transition();
  expect("}");
  return decl;
}

Decl* Parser::value_set() {
  expect("<");
  TypeName* element = type();
  expect(">");
  expect("(");
  Expr* size = expression();
  expect(")");
  Decl* decl = named(Decl::Kind::value_set);
  decl->type_name = element;
  decl->value = size;
  expect(";");
  return decl;
}

}  // namespace interlock::p4
