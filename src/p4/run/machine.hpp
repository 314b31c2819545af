#pragma once

#include <functional>
#include <map>

#include "p4/run/bits.hpp"
#include "p4/run/entries.hpp"
#include "p4/work.hpp"

namespace interlock::p4 {

// Is told what the interpreter does, as it does it.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void entered(const Stage* /*stage, or null between stages*/) {}
  virtual void did(const Work& /*work*/) {}
  virtual void took(const Fork& /*fork*/, std::size_t /*arm*/) {}
  virtual void sized(const Fork& /*fork*/, std::int64_t /*bits*/) {}
};

// What an instance keeps from packet to packet.
struct Memory {
  std::vector<Value> settings;  // Its constructor's arguments, in the order of Expr::arguments.
  Entries entries;
  Entry fallback;  // A table's default action.
  std::map<Integer, Value> cells;
  std::map<Integer, Count> counts;
};

// A call to an extern, with its arguments by the place of their parameters.
struct ExternCall {
  const Integer& number(std::size_t index) const { return values.at(index).number; }

  const Instance* object = nullptr;
  std::vector<Value> values;
  std::vector<const Type*> types;
  const Type* result_type;
  Value result;
};

// Runs parsers and controls by walking their trees. The architecture supplies the externs.
// All members throw `input` errors for what the interpreter cannot do, and for a packet that never ends.
class Machine {
 public:
  using Extern = std::function<void(ExternCall&)>;

  // Both must outlive it.
  Machine(const Design& design, Observer& observer, std::int64_t parser_steps);

  // `name` is as extern_name gives it.
  void define(const std::string& name, Extern function) { externs_[name] = std::move(function); }
  Memory& memory(const Instance& instance) { return memories_[instance.number]; }

  // Resets the limit on steps.
  void start_packet() { steps_ = 0; }

  // Runs a stage on a variable for each parameter, null for the packet. Returns the error of a parser.
  Integer run(const Stage& stage, const std::vector<Value*>& arguments);

  BitReader input;
  BitWriter output;

 private:
  enum class Flow { ends, returns, breaks, continues };

  // Unwinds to the stage, for `exit` and for a parser that rejects.
  struct Stop {
    Integer error;
  };

  // Where a value lives.
  struct Place {
    Value* value;
    const Type* type;
    Value* in_union = nullptr;
    Value* next_of = nullptr;  // The stack whose `next` this is, or is part of.
    std::int64_t low = 0;
    std::int64_t width = -1;  // Of a slice of `value`.
  };

  // machine.cpp
  [[noreturn]] void stop(std::string_view error) const { throw Stop{design_.program().error_named(error)}; }
  void check_step(const Expr& where, bool holds, std::string_view error);
  const Type& type_of(const Expr& expr) const { return design_.concrete(*expr.type, frame_); }
  void did(Operation operation, std::int64_t bits = 0) { observer_.did({operation, bits}); }
  void enter(const Frame& frame);
  void run_body(const Decl& decl);
  void invoke(const Expr& call, const std::vector<Value>& supplied = {});

  // evaluate.cpp
  Value evaluate(const Expr& expr);
  Value binary(const Expr& expr);
  bool test(const Expr& expr);
  Place locate(const Expr& expr);
  Place locate_member(const Expr& expr);
  Place temporary(Value value, const Type& type);
  static Value load(const Place& place);
  static void store(const Place& place, const Value& value);
  Value call(const Expr& expr);
  void builtin_call(const Expr& expr);

  // execute.cpp
  Flow execute(const Stmt* stmt);
  void count_step(Position at);
  void declare(const Decl& decl);
  void assign(const Stmt& stmt);
  Flow switch_statement(const Stmt& stmt);
  Flow loop(const Stmt& stmt);
  Flow loop_over(const Stmt& stmt);

  // matching.cpp
  Pattern pattern(const Expr& label);
  void fill_table(const Instance& instance);
  Entry entry_for(const Table& table, const Expr& call);
  Value apply_table(const Expr& call);
  void run_states(const Decl& parser);
  const Case& select(const Stmt& stmt);
  bool matches(const Case& branch, const Value& key, const Type& type);

  // extern_calls.cpp
  Value extern_call(const Expr& expr);
  Value read_packet(const Expr& expr, Operation operation);
  void emit(const Expr& call, const Value& value, const Type& type, std::size_t& header);

  const Design& design_;
  Observer& observer_;
  std::int64_t parser_steps_;
  std::map<std::string, Extern> externs_;
  std::vector<std::string> extern_names_;  // By Decl::number, as are the next two.
  std::vector<Value> variables_;           // P4 has no recursion, so each needs only one place.
  std::vector<bool> running_;
  std::deque<Memory> memories_;
  std::deque<Value> temporaries_;
  Frame frame_;
  Value returned_;
  std::int64_t steps_ = 0;
  int depth_ = 0;
};

}  // namespace interlock::p4
