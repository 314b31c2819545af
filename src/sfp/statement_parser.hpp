#pragma once

#include <vector>

#include "sfp/tokens.hpp"

namespace interlock::sfp {

inline constexpr int kMaxNesting = 200;

// Reads terms and statements, and resolves the names that they bind.
class StatementParser {
 public:
  StatementParser(Program& program, Tokens& tokens) : program_(program), tokens_(tokens) {}

  // The bound names, by slot.
  std::vector<Name> scope = {kNoName};

  Term term();
  Term path();
  std::vector<Statement> block();

 private:
  using Form = Statement::Form;

  Statement statement();
  Statement joined(std::string_view word, Statement (StatementParser::*operand)());
  Statement conjunction() { return joined("and", &StatementParser::primary); }
  Statement primary();
  Statement keyword_form();
  Statement implication();
  Statement comparison();
  Statement quantified(Form form);
  Statement count();
  Statement topological(Form form);
  std::optional<Relation> relation();

  // Leaves the set's name in scope.
  Set open_set(bool may_group);
  Set closed_set(bool may_group);
  void read_source(Set& set);

  Program& program_;
  Tokens& tokens_;
  int depth_ = 0;
};

// A pattern in double quotes.
region::Region read_region(Program& program, Tokens& tokens);

}  // namespace interlock::sfp
