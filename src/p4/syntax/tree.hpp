#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "p4/syntax/source.hpp"

// The syntax tree. The parser builds it, the checker completes it, and all else only reads it.
namespace interlock::p4 {

struct Decl;
struct Expr;
struct Stmt;
struct Type;
struct Value;

enum class Op : std::uint8_t {
  none,
  logical_or,
  logical_and,
  equal,
  unequal,
  less,
  greater,
  at_most,
  at_least,
  bit_or,
  bit_xor,
  bit_and,
  shift_left,
  shift_right,
  concatenate,
  add,
  subtract,
  saturating_add,
  saturating_subtract,
  multiply,
  divide,
  modulo,
  logical_not,
  complement,
  negate,
  plus
};

std::string_view spelling(Op op);
int precedence(Op op);  // Of a binary operator: from 1, the loosest. Of any other: 0.
constexpr bool is_logical(Op op) { return op == Op::logical_or || op == Op::logical_and; }
constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::at_least; }

// Methods and properties that the language itself defines.
enum class Builtin : std::uint8_t {
  none,
  is_valid,
  set_valid,
  set_invalid,
  push_front,
  pop_front,
  next,
  last,
  last_index,
  next_index,
  apply,
  hit,
  miss,
  action_run,
  min_bits,
  min_bytes,
  max_bits,
  max_bytes
};

enum class Direction : std::uint8_t { none, in, out, inout };
constexpr bool writes(Direction direction) { return direction >= Direction::out; }

// A type as it is written.
struct TypeName {
  enum class Kind : std::uint8_t {
    none,
    boolean,
    error,
    match_kind,
    string,
    integer,
    bit,
    signed_bit,
    varbit,
    named,
    stack,
    tuple,
    list,
    any
  };

  Kind kind;
  Position at;
  std::string_view name;
  bool global = false;       // Written with a leading dot.
  bool specialized = false;  // Written with <...>.
  Expr* size = nullptr;
  std::vector<TypeName*> arguments;  // Or the element of a stack.
};

struct Argument {
  std::string_view name;
  Expr* value;
  const Decl* parameter = nullptr;
  const Type* type = nullptr;  // The parameter's, in this call.
};

struct Expr {
  enum class Kind : std::uint8_t {
    number,
    boolean,
    string,
    name,
    self,
    any,       // _ or default
    defaults,  // ...
    invalid,   // {#}
    type,      // A type before a dot.
    member,
    index,
    slice,        // x[high:low]
    sized_slice,  // x[low+:width]
    list,         // {a, b}, whose values are `operands`. The checker turns a record into one.
    record,       // {a = 1}, whose values are `arguments`.
    unary,
    binary,
    conditional,
    cast,
    mask,
    range,
    call,  // The one operand is what is called.
    construct
  };

  Kind kind;
  Position at;
  std::string_view text;
  Op op = Op::none;
  bool global = false;
  int height = 1;
  std::vector<Expr*> operands;
  std::vector<Argument> arguments;  // In the order written. The checker appends default values.
  TypeName* type_name = nullptr;
  std::vector<TypeName*> type_arguments;

  // From the checker.
  const Type* type = nullptr;
  const Decl* decl = nullptr;  // What is named or called.
  const Value* constant = nullptr;
  std::size_t field = 0;
  Builtin builtin = Builtin::none;
  std::vector<const Type*> bound;  // Of a call: the types for decl->type_parameters.
  bool writable = false;
  bool known = false;  // Fixed once the program is instantiated, as a constructor's argument is.
};

struct Annotation {
  Position at;
  std::string_view name;
  bool structured = false;
  std::vector<Argument> values;  // Of a structured one, and of those that Interlock reads.
};

using Annotations = std::vector<Annotation>;
const Annotation* find_annotation(const Annotations& annotations, std::string_view name);

// Of a `switch` or a `select`.
struct Case {
  Position at;
  std::vector<Expr*> labels;  // One for each key. A lone `any` stands for all.
  Stmt* body = nullptr;       // Null falls through.
  std::string_view next;
  const Decl* state = nullptr;  // Null for accept and reject.
};

struct Stmt {
  enum class Kind : std::uint8_t {
    block,
    declaration,
    assignment,  // With `op`, `target` is also the left operand.
    call,
    conditional,
    switch_on,
    loop,       // `statements`, then `body` and `otherwise` while `value` holds.
    loop_over,  // `decl` takes each element of `value`.
    leave_loop,
    next_iteration,
    return_from,
    exit,
    transition  // Selects on the list `value`, or has one case and no value.
  };

  Kind kind;
  Position at;
  Op op = Op::none;
  Expr* target = nullptr;
  Expr* value = nullptr;
  Decl* decl = nullptr;
  Stmt* body = nullptr;
  Stmt* otherwise = nullptr;
  std::vector<Stmt*> statements;
  std::vector<Case> cases;
};

struct Table {
  struct Key {
    Expr* value;
    Expr* match;
    Annotations annotations;
  };
  struct Action {
    Expr* call;  // Binds at least the parameters that have a direction.
    Annotations annotations;
  };
  struct Entry {
    Position at;
    std::vector<Expr*> keys;
    Action action;
    Expr* priority = nullptr;
  };
  struct Property {
    Position at;
    std::string_view name;
    Expr* value = nullptr;  // Null for key, actions and entries.
    bool constant = false;
  };

  const Property* find(std::string_view name) const;
  std::size_t index_of(const Decl* action) const;  // In `actions`, or their number.

  std::vector<Key> keys;
  std::vector<Action> actions;
  std::vector<Entry> entries;
  std::vector<Property> properties;
  const Expr* default_action = nullptr;  // From the checker. Null does nothing.
};

struct Decl {
  enum class Kind : std::uint8_t {
    constant,
    variable,
    parameter,
    instance,
    value_set,
    table,
    state,
    field,
    member,  // Of an enum, of `error` or of `match_kind`.
    errors,
    match_kinds,
    action,
    function,
    method,  // Of an extern, or an extern function.
    constructor,
    // The rest declare types.
    external,
    parser,
    control,
    package,
    structure,
    header,
    header_union,
    enumeration,
    alias,
    new_type,
    type_parameter
  };

  bool declares_type() const { return kind >= Kind::external; }

  Kind kind;
  Position at;
  std::string_view name;
  std::size_t number = 0;  // Its place in Tree::decls.
  Annotations annotations;
  Direction direction = Direction::none;
  bool abstract = false;
  TypeName* type_name = nullptr;  // Or what it returns.
  Expr* value = nullptr;          // Initial or default value, constructor call, or size.
  std::vector<Decl*> type_parameters, parameters, constructor_parameters;
  std::vector<Decl*> members;  // Fields, methods, local declarations and states.
  Stmt* body = nullptr;        // Of a parser or a control: null if this declares only its type.
  Stmt* transition = nullptr;
  std::unique_ptr<Table> table;

  // From the checker.
  const Type* type = nullptr;   // Or what it returns.
  const Decl* owner = nullptr;  // The extern, parser, control or callable that it is declared in.
};

// Owns the nodes, which refer to the source's text.
struct Tree {
  Expr* add(Expr::Kind kind, Position at) { return &exprs.emplace_back(Expr{kind, at}); }
  Stmt* add(Stmt::Kind kind, Position at) { return &stmts.emplace_back(Stmt{kind, at}); }
  Decl* add(Decl::Kind kind, Position at, std::string_view name = {}) {
    return &decls.emplace_back(Decl{kind, at, name, decls.size()});
  }

  std::vector<Decl*> top;
  std::deque<Expr> exprs;
  std::deque<Stmt> stmts;
  std::deque<Decl> decls;
  std::deque<TypeName> type_names;
};

// An expression much as it was written, without its casts.
std::string text_of(const Expr& expr);

// What @name says, else `otherwise`.
std::string_view public_name(const Annotations& annotations, std::string_view otherwise);

// "function", or "Object.method".
std::string extern_name(const Decl& method);

// The argument of a checked call for the parameter at `index`. Null if it was left out.
const Argument* argument_at(const Expr& call, std::size_t index);

}  // namespace interlock::p4
