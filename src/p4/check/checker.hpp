#pragma once

#include <optional>
#include <unordered_map>

#include "p4/limits.hpp"
#include "p4/program.hpp"

namespace interlock::p4 {

// Resolves names, checks types and folds constants, in one pass: P4 declares all but states before their use.
// Implicit conversions become cast nodes, so what reads the tree afterwards finds types that agree.
class Checker {
 public:
  explicit Checker(Program& program) : program_(program), types_(program.types) {}

  // Completes the program's tree, or throws an `input` error at the first fault.
  void check();

 private:
  // Where the code being checked stands.
  struct Context {
    Decl* block = nullptr;  // The parser or control.
    const Decl* callable = nullptr;
    const Decl* table = nullptr;
    const Type* self = nullptr;  // The type of `this`.
    bool in_loop = false;
    bool in_argument = false;
  };

  // A scope for names. It also restores the context when it ends.
  class Scope {
   public:
    explicit Scope(Checker& checker);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Checker& checker_;
    Context outer_;
    std::size_t outer_names_;
  };

  struct Definition {
    Decl* decl;
    int level;
  };

  template <typename... Args>
  [[noreturn]] void reject(Position at, fmt::format_string<Args...> format, Args&&... args) const {
    program_.source.reject_formatted(at, format, fmt::make_format_args(args...));
  }

  // names.cpp
  void define(Decl& decl);
  std::vector<Decl*> overloads(std::string_view name, bool global, Position at) const;
  Decl& find(std::string_view name, bool global, Position at) const;
  void require_distinct(const std::vector<Decl*>& decls) const;
  void check_overload(const Decl& earlier, const Decl& later) const;
  void annotations(Annotations& annotations);
  void structured_annotation(Annotation& annotation);
  bool in_parser() const { return context_.block != nullptr && context_.block->kind == Decl::Kind::parser; }
  bool in(Decl::Kind kind) const { return context_.callable != nullptr && context_.callable->kind == kind; }

  // types.cpp
  const Type* make(Position at, Type type);
  const Type* resolve(TypeName& name);
  const Type* resolve_named(TypeName& name, const Decl& decl, bool may_be_generic);
  std::vector<const Type*> resolve_arguments(const std::vector<TypeName*>& names);
  const Type* specialize(const Decl& decl, const std::vector<const Type*>& arguments, Position at);
  const Type* own_type(Decl& decl, Type::Kind kind);
  void type_parameters(Decl& decl);
  void check_fields(const Type& type, Position at) const;
  void aggregate(Decl& decl);
  void enumeration(Decl& decl);
  void alias(Decl& decl);

  // declarations.cpp
  void declaration(Decl& decl);
  void check_placement(const Decl& decl) const;
  void variable(Decl& decl);
  void parameters(Decl& owner, const std::vector<Decl*>& parameters, bool of_constructor);
  void parameter(const Decl& owner, Decl& decl, bool of_constructor);
  void callable(Decl& decl);
  void external(Decl& decl);
  void block(Decl& decl);
  void instance(Decl& decl);
  void abstract_methods(Decl& decl);
  void value_set(Decl& decl);

  // expressions.cpp
  const Type& expression(Expr& expr);
  void number(Expr& expr);
  void name(Expr& expr);
  void braces(Expr& expr);

  void index(Expr& expr);
  void slice(Expr& expr);
  void fold(Expr& expr, Value value);
  void fold_parts(Expr& expr);
  Integer intern(std::string text);
  std::int64_t constant_number(Expr*& expr, std::string_view what, std::int64_t least, std::int64_t most);

  // members.cpp
  void member(Expr& expr);
  void type_member(Expr& expr);
  bool stack_member(Expr& expr);

  // operators.cpp
  void unary(Expr& expr);
  void binary(Expr& expr);
  void equality(Expr& expr);
  void shift(Expr& expr);
  void concatenation(Expr& expr);
  void arithmetic(Expr& expr);
  void conditional(Expr& expr);
  void condition(Expr*& expr);
  void make_alike(Expr*& left, Expr*& right, const Expr& whole);
  [[noreturn]] void reject_operands(const Expr& expr) const;

  // conversions.cpp
  void convert(Expr*& expr, const Type& to);   // `expr` has been checked.
  void expect(Expr*& expr, const Type& type);  // Checks, then converts.
  bool convert_braces(Expr& expr, const Type& to);
  void order_record(Expr& expr, const Type& to);
  void wrap(Expr*& expr, const Type& to);
  const Type& as_number(Expr*& expr);
  void cast(Expr& expr);
  void keyset(std::vector<Expr*>& labels, const std::vector<Expr*>& keys, Position at);
  void simple_keyset(Expr*& label, const Type& key);

  // calls.cpp
  enum class Binding { whole, data_plane_only };
  void call(Expr& expr);
  void invoke(Expr& expr, const Decl& decl, Bindings known);
  void method_call(Expr& expr);
  bool builtin_call(Expr& expr);
  void direct_application(Expr& receiver);
  void apply(Expr& expr);
  void check_core_call(Expr& expr);
  void construct(Expr& expr, bool declared = false);
  const Decl& choose(const std::vector<Decl*>& candidates, const Expr& call, std::string_view name) const;

  // arguments.cpp
  void bind(Expr& call, const std::vector<Decl*>& parameters, const std::vector<Decl*>& variables,
            Bindings known, Binding binding = Binding::whole);
  void match_arguments(Expr& call, const std::vector<Decl*>& parameters, Binding binding);
  void infer(const Type& wanted, const Type& given, Bindings& bindings, bool from_literals);
  void pass(const Expr& call, Argument& argument);
  bool fits(const Type& wanted, const Type& given);
  std::vector<const Type*> apply_types(const Type& block);

  // statements.cpp
  void statement(Stmt& stmt);
  void statements(Stmt& block);
  void assignment(Stmt& stmt);
  void jump(Stmt& stmt);
  void switch_statement(Stmt& stmt);
  void switch_label(Expr*& label, const Type& subject);
  void loop(Stmt& stmt);
  void loop_over(Stmt& stmt);
  void states(Decl& parser);
  void select(Stmt& stmt);

  // tables.cpp
  void table(Decl& decl);
  void table_key(Table::Key& key);
  void action_call(Expr& call, Binding binding);
  void listed_action_call(const Table& table, Expr& call, std::string_view forbidden);
  void table_property(Table& table, Table::Property& property);
  void table_entries(Table& table);

  Program& program_;
  Types& types_;
  Context context_;
  int level_ = 0;
  int depth_ = 0;
  std::unordered_map<std::string_view, std::vector<Definition>> definitions_;  // The innermost last.
  std::vector<std::string_view> names_;                                        // In the order of definition.
  std::unordered_map<std::string_view, Decl*> match_kinds_;
  std::unordered_map<std::string, std::int64_t> string_places_;
};

// Whether variables and fields may have this type.
bool is_storable(const Type& type);

// The parameters whose names tell a declaration from others of its name.
inline const std::vector<Decl*>& overloaded_parameters(const Decl& decl) {
  return decl.declares_type() ? decl.constructor_parameters : decl.parameters;
}

// Whether every way through the statement ends in a `return`.
bool always_returns(const Stmt& stmt);

}  // namespace interlock::p4
