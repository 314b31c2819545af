#pragma once

#include <set>

#include "p4/cost/graph.hpp"
#include "p4/cost/parser_paths.hpp"
#include "p4/cost/target.hpp"

namespace interlock::p4 {

// The graph of the whole pipeline, or of the one stage `only`. A parser on its own is given no packet that is
// too short.
Graph build_graph(const Design& design, const Limits& limits, const Stage* only);

// Translates code into a Graph. Each action, function, table and instance is translated once for its owner.
class Builder {
 public:
  using Term = Graph::Term;

  // The ways through a piece of code, by how they leave it. A parser that rejects `exits`.
  struct Flow {
    Term ends = Graph::kFree;
    Term returns = Graph::kNever, exits = Graph::kNever, breaks = Graph::kNever, continues = Graph::kNever;
  };

  Builder(const Design& design, const Limits& limits, bool long_packets)
      : design_(design), limits_(limits), long_packets_(long_packets) {}

  Graph build(const Stage* only) &&;

 private:
  // The ways through a condition.
  struct Split {
    Term holds, fails, exits = Graph::kNever;
  };

  // The ways through a table: for each arm those that go on, and all that exit.
  struct Applied {
    std::vector<Term> arms;
    Term exits = Graph::kNever;
  };

  using Key = std::tuple<const Decl*, const Instance*, Bindings, Graph::Owner>;

  // build_flows.cpp
  Flow step(const Work& work, Position at) { return {graph_.step(work, at, owner_)}; }
  Flow then(const Flow& first, const Flow& second);
  Flow either(const Flow& left, const Flow& right);
  Flow repeated(Flow flow, std::uint64_t times);
  Flow may_fail(const Expr& where);
  Flow sized(const Fork& fork, Work work, std::int64_t most, Position at);
  std::int64_t bits_of(const Expr& expr) const { return design_.concrete(*expr.type, frame_).max_bits; }
  std::string branch_name(std::string_view text) const;
  void rely_on(std::string bound);
  Flow statement(const Stmt* stmt);
  Flow declaration(const Decl& decl);
  Flow assignment(const Stmt& stmt);
  Flow branches(const Split& split, const Flow& if_holds, const Flow& if_fails);
  Flow switch_statement(const Stmt& stmt);

  // build_loops.cpp
  Flow loop(const Stmt& stmt);
  Flow loop_over(const Stmt& stmt);
  Flow iterations(const Split& test, Flow body, const Flow& update, std::uint64_t times);
  std::uint64_t assumed_iterations(const Stmt& stmt);

  // build_expressions.cpp
  Flow expression(const Expr& expr);
  Flow operands(const Expr& expr);
  Split condition(const Expr& expr);
  Flow call(const Expr& expr);
  Flow extern_call(const Expr& expr);
  Flow emit(const Expr& call, const Type& type, const std::string& path, std::size_t& header);
  Flow callee(const Decl& decl, Frame frame);
  Applied table(const Expr& apply);

  // build_parsers.cpp

  Flow states(const Decl& parser);
  ParserState state(const Decl& decl);
  void select(const Decl& decl, Term body, ParserState& state);

  // build_pipeline.cpp
  struct Shape;
  Shape shape();
  Term stages(std::size_t from, std::size_t to);
  Term stage(const Stage& stage);
  Term copies(const Fork& fork, const std::string& name, std::int64_t most, Term each);
  Term fate(const Fork& fork, const std::string& name, const std::vector<std::pair<std::string, Term>>& ways);
  Term pipeline();

  const Design& design_;
  const Limits& limits_;
  bool long_packets_;
  Graph graph_;
  Frame frame_;
  Graph::Owner owner_;
  int depth_ = 0;
  std::map<Key, Flow> callees_;
  std::map<Key, Applied> tables_;
  // Externs that it calls, and ".field" that it sets.
  std::map<const Stage*, std::set<std::string>> requests_;
};

}  // namespace interlock::p4
