#include <algorithm>

#include "p4/cost/builder.hpp"
#include "p4/syntax/walk.hpp"

namespace interlock::p4 {
namespace {

// The value of an expression of constants and one variable. Nothing if it needs more.
std::optional<Integer> value_with(const Expr& expr, const Decl* variable, const Integer& value) {
  if (expr.constant != nullptr) return expr.constant->number;
  if (expr.kind == Expr::Kind::name) return expr.decl == variable ? std::optional(value) : std::nullopt;
  if (expr.kind != Expr::Kind::binary && expr.kind != Expr::Kind::cast) return std::nullopt;
  const auto left = value_with(*expr.operands[0], variable, value);
  if (!left || expr.kind == Expr::Kind::cast) return left ? std::optional(fitted(*left, *expr.type)) : left;
  const auto right = value_with(*expr.operands[1], variable, value);
  return right ? std::optional(apply_binary(expr.op, *left, *right, *expr.type, *expr.operands[1]->type))
               : right;
}

// Whether only the loop's own update can change its counter.
bool is_private_counter(const Stmt& loop, const Stmt& update, const Decl* counter, bool declared_by_loop) {
  bool safe = true;
  const auto inspect = [&](const Stmt& stmt) {
    for_each_written(
        stmt, [&](const Expr& written) { safe &= root_of(written) != counter || &written == update.target; });
    for_each_call(stmt, [&](const Expr& call) {
      safe &= declared_by_loop || call.decl == nullptr ||
              (call.decl->kind != Decl::Kind::action && call.decl->kind != Decl::Kind::table);
    });
  };
  inspect(*loop.body);
  inspect(*loop.otherwise);
  return safe;
}

// The iterations of a loop whose condition depends only on a counter with a constant start, found by
// counting.
std::optional<std::uint64_t> counted_iterations(const Stmt& loop, const Stmt& update) {
  constexpr std::uint64_t kMaxCounted = 1 << 20;
  if (update.kind != Stmt::Kind::assignment || update.target->kind != Expr::Kind::name) return std::nullopt;
  const Decl* counter = update.target->decl;
  const Expr* start = nullptr;
  for (const Stmt* first : loop.statements) {
    if (first->decl == counter) start = counter->value;
    for_each_written(*first, [&](const Expr& written) {
      if (root_of(written) == counter)
        start = &written == first->target && written.decl == counter && first->op == Op::none ? first->value
                                                                                              : nullptr;
    });
  }
  const bool declared = std::ranges::count(loop.statements, counter, &Stmt::decl) > 0;
  if (start == nullptr || start->constant == nullptr || !is_private_counter(loop, update, counter, declared))
    return std::nullopt;
  Integer value = start->constant->number;
  for (std::uint64_t count = 0; count <= kMaxCounted; ++count) {
    const auto goes_on = value_with(*loop.value, counter, value);
    const auto operand = value_with(*update.value, counter, value);
    if (!goes_on || !operand) break;
    if (!*goes_on) return count;
    value = update.op == Op::none
                ? *operand
                : apply_binary(update.op, value, *operand, *counter->type, *update.value->type);
  }
  return std::nullopt;
}

}  // namespace

std::uint64_t Builder::assumed_iterations(const Stmt& stmt) {
  rely_on(fmt::format("the loop at {} runs at most {} times", design_.program().source.where(stmt.at),
                      limits_.loop_iterations));
  return limits_.loop_iterations;
}

// At most `times` iterations, and the test that ends them.
Builder::Flow Builder::iterations(const Split& test, Flow body, const Flow& update, std::uint64_t times) {
  body.ends = graph_.sum(body.ends, std::exchange(body.continues, Graph::kNever));
  const Flow once = branches(test, then(body, update), {.ends = Graph::kNever, .breaks = Graph::kFree});
  Flow flow = then(repeated(once, times), branches(test, {}, {}));
  flow.ends = graph_.sum(flow.ends, std::exchange(flow.breaks, Graph::kNever));
  return flow;
}

Builder::Flow Builder::loop(const Stmt& stmt) {
  Flow start;
  for (const Stmt* first : stmt.statements) start = then(start, statement(first));
  std::optional<std::uint64_t> count;
  for (const Stmt* update : stmt.otherwise->statements) {
    if (!count) count = counted_iterations(stmt, *update);
  }
  // A counted loop's test costs what it always does, but its outcome is known. One of several parts is not
  // taken as known, since its cost depends on which part decides.
  const bool known = count && !is_logical(stmt.value->op);
  Split test{Graph::kFree, Graph::kNever};
  if (!known) {
    test = condition(*stmt.value);
  } else if (stmt.value->constant == nullptr) {
    test.holds = then(expression(*stmt.value), step({Operation::branch}, stmt.value->at)).ends;
  }
  const Flow body = statement(stmt.body);
  return then(start,
              iterations(test, body, statement(stmt.otherwise), count ? *count : assumed_iterations(stmt)));
}

Builder::Flow Builder::loop_over(const Stmt& stmt) {
  const Expr& values = *stmt.value;
  const Type& element = design_.concrete(*stmt.decl->type, frame_);
  std::optional<Integer> count;
  if (values.kind == Expr::Kind::range) {
    const Value* low = values.operands[0]->constant;
    const Value* high = values.operands[1]->constant;
    if (low != nullptr && high != nullptr) count = std::max<Integer>(high->number - low->number + 1, 0);
  } else if (values.type->is(Type::Kind::stack)) {
    count = values.type->size;
  } else if (values.constant != nullptr || values.kind == Expr::Kind::list) {
    count = values.constant != nullptr ? std::ssize(values.constant->parts) : std::ssize(values.operands);
  }
  const Flow start = expression(values);
  Split test{step({Operation::branch}, stmt.at).ends, Graph::kNever};
  if (!count) {
    const auto& branch = graph_.branch(
        {frame_.instance, &stmt}, {branch_name("in " + text_of(values)), stmt.at}, {{"true"}, {"false"}});
    test = {graph_.product(test.holds, branch.arm(kHolds)), graph_.product(test.holds, branch.arm(kFails))};
    const bool narrow =
        element.is(Type::Kind::bits) && values.kind == Expr::Kind::range && element.size <= 16;
    count = narrow ? std::int64_t{1} << element.size : static_cast<std::int64_t>(assumed_iterations(stmt));
  }
  const Flow take = step({Operation::assign, element.max_bits}, stmt.at);
  return then(start, iterations(test, then(take, statement(stmt.body)), {}, count->clamped()));
}

}  // namespace interlock::p4
