#pragma once

#include "tree/evaluate.hpp"

namespace interlock::tree {

// One evaluation of one expression. Its parts are in evaluate.cpp, axes.cpp and functions.cpp.
class Evaluator {
 public:
  struct Focus {
    const Cursor& node;
    std::size_t position = 1;
    std::size_t size = 1;
  };

  Evaluator(const xpath::Expression& expression, const Context& context)
      : expression_(expression), context_(context) {}

  Value value(const xpath::Term& term, const Focus& focus) const;

 private:
  Value variable(const std::string& name) const;
  Nodes path(const xpath::Term& term, const Focus& focus) const;
  void filter(Nodes& nodes, std::span<const xpath::Term> predicates) const;

  Nodes step(const xpath::Step& step, const Nodes& from) const;
  void named_children(const xpath::Step& step, const Cursor& parent, Nodes& found) const;
  bool collect_keys(const xpath::Term& predicate, const Shape& list, const Cursor& parent,
                    std::vector<std::optional<std::string>>& keys) const;

  Value call(const xpath::Term& term, const Focus& focus) const;
  Value call_on_nodes(const xpath::Term& term, const Focus& focus) const;
  Value call_on_types(xpath::Function function, const std::vector<Value>& arguments) const;

  const xpath::Expression& expression_;
  const Context& context_;
};

}  // namespace interlock::tree
