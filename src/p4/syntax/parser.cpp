#include "p4/syntax/parser.hpp"

#include <algorithm>
#include <array>

namespace interlock::p4 {
namespace {

constexpr auto kTypeWords = std::to_array<std::pair<std::string_view, TypeName::Kind>>({
    {"bit", TypeName::Kind::bit},
    {"bool", TypeName::Kind::boolean},
    {"error", TypeName::Kind::error},
    {"int", TypeName::Kind::integer},
    {"list", TypeName::Kind::list},
    {"match_kind", TypeName::Kind::match_kind},
    {"string", TypeName::Kind::string},
    {"tuple", TypeName::Kind::tuple},
    {"varbit", TypeName::Kind::varbit},
    {"void", TypeName::Kind::none},
});

TypeName::Kind kind_of_type(const Token& first, const Token& second) {
  if (first.text == "list" && second.text != "<") return TypeName::Kind::named;
  const auto* found = std::ranges::find(kTypeWords, first.text, [](const auto& word) { return word.first; });
  return found == kTypeWords.end() ? TypeName::Kind::named : found->second;
}

}  // namespace

Parser::Level::Level(Parser& parser)
    : parser_(parser), nested_(parser.depth_), outer_names_(parser.names_.size()) {
  if (nested_.too_deep()) parser.source_.reject(parser.here(), "nested more than {} deep", kMaxNesting);
}

Parser::Level::~Level() {
  for (auto& names = parser_.names_; names.size() > outer_names_; names.pop_back()) {
    parser_.is_type_[names.back()].pop_back();
  }
}

void Parser::parse() {
  while (peek().kind != Token::Kind::end) {
    if (!accept(";")) tree_.top.push_back(declaration());
  }
}

const Token& Parser::take() {
  if (peek().kind == Token::Kind::end) expected("more");
  return tokens_[next_++];
}

bool Parser::accept(std::string_view text) {
  if (!at(text)) return false;
  ++next_;
  return true;
}

void Parser::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("'{}'", text));
}

void Parser::expected(std::string_view what) const {
  if (peek().kind == Token::Kind::end) source_.reject(here(), "expected {}, but the program ends", what);
  source_.reject(here(), "expected {}, not '{:.40}'", what, peek().text);
}

std::string_view Parser::name() {
  if (peek().kind != Token::Kind::word) expected("a name");
  return take().text;
}

void Parser::define(std::string_view name, bool is_type) {
  is_type_[name].push_back(is_type);
  names_.push_back(name);
}

Decl* Parser::named(Decl::Kind kind) {
  const Position position = here();
  Decl* decl = tree_.add(kind, position, name());
  if (kind != Decl::Kind::field && kind != Decl::Kind::member) define(decl->name, decl->declares_type());
  return decl;
}

bool Parser::at_type(std::size_t ahead) const {
  if (kind_of_type(peek(ahead), peek(ahead + 1)) != TypeName::Kind::named) return true;
  const bool global = at(".", ahead);
  const auto found = is_type_.find(peek(global ? ahead + 1 : ahead).text);
  if (found == is_type_.end() || found->second.empty()) return false;
  return global ? found->second.front() : found->second.back();
}

// A type, and not an expression such as T.member or T(1) that only starts with one.
bool Parser::at_whole_type(std::size_t ahead) const {
  const std::size_t after = ahead + (at(".", ahead) ? 2 : 1);
  return at_type(ahead) && !at(".", after) && !at("(", after);
}

TypeName* Parser::type() { return dimensions(simple_type()); }

TypeName* Parser::dimensions(TypeName* result) {
  for (int count = 0; at("["); ++count) {
    if (count == kMaxTypeNesting) source_.reject(here(), "nested more than {} deep", kMaxTypeNesting);
    take();
    result = &tree_.type_names.emplace_back(TypeName{
        .kind = TypeName::Kind::stack, .at = result->at, .size = expression(), .arguments = {result}});
    expect("]");
  }
  return result;
}

TypeName* Parser::simple_type() {
  using enum TypeName::Kind;
  const Level level(*this);
  TypeName& type = tree_.type_names.emplace_back(TypeName{kind_of_type(peek(), peek(1)), here()});
  type.global = accept(".");
  if (type.kind == named && peek().kind != Token::Kind::word) expected("a type");
  type.name = take().text;
  if (type.kind == integer && at("<")) type.kind = signed_bit;
  if (type.kind == varbit || type.kind == signed_bit || (type.kind == bit && at("<"))) type.size = width();
  if (type.kind == tuple || type.kind == list || (type.kind == named && at("<"))) {
    type.specialized = true;
    type.arguments = type_arguments();
  }
  return &type;
}

Expr* Parser::width() {
  expect("<");
  Expr* size = binary(precedence(Op::add));
  expect(">");
  return size;
}

std::vector<TypeName*> Parser::type_arguments() {
  std::vector<TypeName*> types;
  expect("<");
  list_until(">", false, [&] {
    types.push_back(at("_") ? &tree_.type_names.emplace_back(TypeName{TypeName::Kind::any, take().at})
                            : type());
  });
  return types;
}

Annotations Parser::annotations() {
  Annotations result;
  while (accept("@")) {
    const Position position = here();
    Annotation annotation{position, name()};
    constexpr auto kRead = std::to_array<std::string_view>({"name", "deprecated", "field_list", "priority"});
    if (accept("[")) {
      annotation.structured = true;
      annotation.values = arguments("]", true);
    } else if (accept("(")) {
      if (std::ranges::count(kRead, annotation.name) > 0) {
        annotation.values = arguments();
      } else {
        skip_annotation_body();
      }
    }
    result.push_back(std::move(annotation));
  }
  return result;
}

void Parser::skip_annotation_body() {
  for (std::size_t open = 1; open > 0;) {
    if (peek().kind == Token::Kind::end) expected("')'");
    const std::string_view text = take().text;
    if (text == "(") ++open;
    if (text == ")") --open;
  }
}

}  // namespace interlock::p4
