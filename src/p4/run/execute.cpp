#include <algorithm>

#include "p4/limits.hpp"
#include "p4/run/machine.hpp"

namespace interlock::p4 {

void Machine::count_step(Position at) {
  constexpr std::int64_t kMaxSteps = 2'000'000;
  if (++steps_ > kMaxSteps)
    design_.program().source.reject(at, "one packet has run for {} statements without an end", kMaxSteps);
  if (depth_ > kMaxNesting)
    design_.program().source.reject(at, "calls and statements are nested more than {} deep", kMaxNesting);
}

void Machine::declare(const Decl& decl) {
  if (decl.kind != Decl::Kind::variable) return;
  const Type& type = design_.concrete(*decl.type, frame_);
  variables_[decl.number] = decl.value != nullptr ? evaluate(*decl.value) : default_value(type);
  if (decl.value != nullptr) did(Operation::assign, type.max_bits);
}

void Machine::assign(const Stmt& stmt) {
  const Place place = locate(*stmt.target);
  const Type& type = type_of(*stmt.target);
  const Integer before = stmt.op != Op::none ? load(place).number : 0;
  Value value = evaluate(*stmt.value);
  if (stmt.op != Op::none) {
    did(operation_of(stmt.op), type.max_bits);
    value.number = apply_binary(stmt.op, before, value.number, type, type_of(*stmt.value));
  }
  did(Operation::assign, type.max_bits);
  store(place, value);
}

Machine::Flow Machine::execute(const Stmt* stmt) {
  if (stmt == nullptr) return Flow::ends;
  const Nested nested(depth_);
  count_step(stmt->at);
  using enum Stmt::Kind;
  switch (stmt->kind) {
    case declaration:
      declare(*stmt->decl);
      break;
    case assignment:
      assign(*stmt);
      break;
    case call:
      evaluate(*stmt->value);
      break;
    case conditional:
      return execute(test(*stmt->value) ? stmt->body : stmt->otherwise);
    case switch_on:
      return switch_statement(*stmt);
    case loop:
      return Machine::loop(*stmt);
    case loop_over:
      return Machine::loop_over(*stmt);
    case leave_loop:
      return Flow::breaks;
    case next_iteration:
      return Flow::continues;
    case return_from:
      if (stmt->value != nullptr) returned_ = evaluate(*stmt->value);
      return Flow::returns;
    case exit:
      throw Stop();
    default:
      for (const Stmt* inner : stmt->statements) {
        if (const Flow flow = execute(inner); flow != Flow::ends) return flow;
      }
  }
  return Flow::ends;
}

Machine::Flow Machine::switch_statement(const Stmt& stmt) {
  const Integer value = evaluate(*stmt.value).number;
  auto chosen = std::ranges::find_if(stmt.cases, [&](const Case& branch) {
    return branch.labels[0]->kind == Expr::Kind::any || branch.labels[0]->constant->number == value;
  });
  if (stmt.value->constant == nullptr) did(Operation::branch);
  observer_.took({frame_.instance, &stmt}, chosen - stmt.cases.begin());
  chosen = std::ranges::find_if(chosen, stmt.cases.end(),
                                [](const Case& branch) { return branch.body != nullptr; });
  return execute(chosen == stmt.cases.end() ? nullptr : chosen->body);
}

Machine::Flow Machine::loop(const Stmt& stmt) {
  for (const Stmt* first : stmt.statements) execute(first);
  for (; test(*stmt.value); execute(stmt.otherwise)) {
    const Flow flow = execute(stmt.body);
    if (flow == Flow::returns) return flow;
    if (flow == Flow::breaks) break;
  }
  return Flow::ends;
}

Machine::Flow Machine::loop_over(const Stmt& stmt) {
  const bool is_range = stmt.value->kind == Expr::Kind::range;
  const Value first = evaluate(is_range ? *stmt.value->operands[0] : *stmt.value);
  const Integer count =
      is_range ? evaluate(*stmt.value->operands[1]).number - first.number + 1 : std::ssize(first.parts);
  for (std::int64_t i = 0;; ++i) {
    did(Operation::branch);
    observer_.took({frame_.instance, &stmt}, count > i ? kHolds : kFails);
    if (count <= i) return Flow::ends;
    did(Operation::assign, design_.concrete(*stmt.decl->type, frame_).max_bits);
    variables_[stmt.decl->number] = is_range ? Value{first.number + i} : first.parts[i];
    const Flow flow = execute(stmt.body);
    if (flow == Flow::returns || flow == Flow::breaks) return flow == Flow::returns ? flow : Flow::ends;
  }
}

}  // namespace interlock::p4
