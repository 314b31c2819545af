#pragma once

#include <functional>

#include "p4/syntax/tree.hpp"

// Walks over checked statements. None enters what a statement calls.
namespace interlock::p4 {

using ExprVisitor = std::function<void(const Expr&)>;

// Each call, at any depth.
void for_each_call(const Stmt& stmt, const ExprVisitor& visit);

// Each target of an assignment, argument that is written to, and stack that is shifted.
void for_each_written(const Stmt& stmt, const ExprVisitor& visit);

// The variable or parameter that an expression such as a.b[1] is part of. Null if there is none.
const Decl* root_of(const Expr& expr);

}  // namespace interlock::p4
