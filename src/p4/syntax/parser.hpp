#pragma once

#include <unordered_map>

#include "p4/limits.hpp"
#include "p4/syntax/lexer.hpp"
#include "p4/syntax/tree.hpp"

namespace interlock::p4 {

// Recursive descent over the grammar of P4-16. As that grammar requires, it tracks which names are types.
class Parser {
 public:
  Parser(const Source& source, Tree& tree) : source_(source), tree_(tree), tokens_(tokenize(source)) {}

  // Fills the tree, or throws an `input` error at the first fault.
  void parse();

 private:
  // One level of nesting, which is also a scope for names.
  class Level {
   public:
    explicit Level(Parser& parser);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level();

   private:
    Parser& parser_;
    Nested nested_;
    std::size_t outer_names_;
  };

  // parser.cpp: tokens, names and types.
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  Position here() const { return peek().at; }
  const Token& take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  [[noreturn]] void expected(std::string_view what) const;
  std::string_view name();
  void define(std::string_view name, bool is_type);
  Decl* named(Decl::Kind kind);
  bool at_type(std::size_t ahead = 0) const;
  bool at_whole_type(std::size_t ahead = 0) const;
  TypeName* type();
  TypeName* simple_type();
  TypeName* dimensions(TypeName* result);
  Expr* width();
  std::vector<TypeName*> type_arguments();
  Annotations annotations();
  void skip_annotation_body();

  // Calls `item` for each element of a list with commas, and takes the closing token.
  template <typename Item>
  void list_until(std::string_view close, bool trailing_comma, Item item) {
    if (accept(close)) return;
    item();
    while (accept(",") && !(trailing_comma && at(close))) item();
    expect(close);
  }

  // parse_expressions.cpp
  Expr* node(Expr::Kind kind, Position at, std::vector<Expr*> operands = {});
  Expr* measured(Expr* expr);
  Expr* leaf(Expr::Kind kind);
  Expr* expression();
  Op binary_operator() const;
  Expr* binary(int loosest);
  Expr* prefix();
  Expr* postfix(Expr* expr);
  Expr* subscript(Expr* base);
  Expr* primary();
  Expr* reference();
  Expr* after_type(TypeName* type);
  Expr* braces();
  std::vector<Argument> arguments(std::string_view close = ")", bool trailing_comma = false);
  Expr* simple_keyset();
  std::vector<Expr*> keyset();

  // parse_statements.cpp
  bool at_variable() const;
  Stmt* block();
  Stmt* statement_or_declaration();
  Stmt* statement();
  Stmt* simple_statement(Expr* first = nullptr);
  Stmt* variable_or_simple_statement();
  Stmt* conditional();
  Stmt* switch_statement();
  Stmt* loop();
  Stmt* transition();

  // parse_declarations.cpp
  Decl* declaration();
  Decl* bare_declaration();
  Decl* typed_declaration();
  Decl* variable(Decl::Kind kind, TypeName* type);
  Decl* instance(TypeName* type);
  Decl* callable(Decl::Kind kind, TypeName* result);
  std::vector<Decl*> type_parameters();
  std::vector<Decl*> parameters();
  Decl* external();
  Decl* block_type(Decl::Kind kind);
  Decl* derived_type();
  Decl* enumeration(Decl* decl);
  Decl* alias(Decl::Kind kind);
  Decl* state();
  Decl* value_set();

  // parse_tables.cpp
  Decl* table();
  void table_property(Table& table);
  Expr* action_reference();
  Table::Entry table_entry();

  const Source& source_;
  Tree& tree_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  std::unordered_map<std::string_view, std::vector<bool>> is_type_;  // By name, the innermost last.
  std::vector<std::string_view> names_;                              // In the order of their definition.
};

}  // namespace interlock::p4
