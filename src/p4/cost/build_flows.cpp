#include <algorithm>

#include "p4/cost/builder.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {

Builder::Flow Builder::then(const Flow& first, const Flow& second) {
  const auto leaves = [&](Term Flow::* way) {
    return graph_.sum(first.*way, graph_.product(first.ends, second.*way));
  };
  return {graph_.product(first.ends, second.ends), leaves(&Flow::returns), leaves(&Flow::exits),
          leaves(&Flow::breaks), leaves(&Flow::continues)};
}

Builder::Flow Builder::either(const Flow& left, const Flow& right) {
  const auto both = [&](Term Flow::* way) { return graph_.sum(left.*way, right.*way); };
  return {both(&Flow::ends), both(&Flow::returns), both(&Flow::exits), both(&Flow::breaks),
          both(&Flow::continues)};
}

Builder::Flow Builder::repeated(Flow flow, std::uint64_t times) {
  Flow result;
  for (; times > 0; times /= 2) {
    if (times % 2 == 1) result = then(result, flow);
    if (times > 1) flow = then(flow, flow);
  }
  return result;
}

std::string Builder::branch_name(std::string_view text) const {
  return fmt::format("{}: {:.200}", frame_.instance->name, text);
}

void Builder::rely_on(std::string bound) {
  if (std::ranges::count(graph_.bounds, bound) == 0) graph_.bounds.push_back(std::move(bound));
}

Builder::Flow Builder::may_fail(const Expr& where) {
  if (long_packets_) return {};
  const auto& branch = graph_.branch({frame_.instance, &where, 1},
                                     {branch_name(text_of(where)), where.at, Graph::Branch::Kind::failure},
                                     {{"true"}, {"false", Graph::Arm::Odds::rare}});
  return {.ends = branch.arm(kHolds), .exits = branch.arm(kFails)};
}

Builder::Flow Builder::sized(const Fork& fork, Work work, std::int64_t most, Position at) {
  if (work.bits == most) return step(work, at);
  const auto& branch = graph_.branch(
      fork, {branch_name("size of " + work.name()), at, Graph::Branch::Kind::size, work.bits, most},
      {{"smallest"}, {"largest"}});
  const Flow smallest = then({branch.arm(0)}, step(work, at));
  work.bits = most;
  return either(smallest, then({branch.arm(1)}, step(work, at)));
}

Builder::Flow Builder::branches(const Split& split, const Flow& if_holds, const Flow& if_fails) {
  return either(then({.ends = split.holds, .exits = split.exits}, if_holds), then({split.fails}, if_fails));
}

Builder::Flow Builder::declaration(const Decl& decl) {
  if (decl.kind != Decl::Kind::variable || decl.value == nullptr) return {};
  const Flow value = expression(*decl.value);
  return then(value, step({Operation::assign, design_.concrete(*decl.type, frame_).max_bits}, decl.at));
}

Builder::Flow Builder::assignment(const Stmt& stmt) {
  const Expr* field = stmt.target;
  while (field->kind == Expr::Kind::slice || field->kind == Expr::Kind::sized_slice)
    field = field->operands[0];
  if (stmt.value->constant == nullptr || stmt.value->constant->number)
    requests_[owner_.stage].insert(fmt::format(".{}", field->text));
  Flow flow = expression(*stmt.target);
  flow = then(flow, expression(*stmt.value));
  if (stmt.op != Op::none) flow = then(flow, step({operation_of(stmt.op), bits_of(*stmt.target)}, stmt.at));
  return then(flow, step({Operation::assign, bits_of(*stmt.target)}, stmt.at));
}

Builder::Flow Builder::statement(const Stmt* stmt) {
  if (stmt == nullptr) return {};
  const Nested nested(depth_);
  if (nested.too_deep())
    design_.program().source.reject(stmt->at, "calls and statements are nested more than {} deep",
                                    kMaxNesting);
  using enum Stmt::Kind;
  switch (stmt->kind) {
    case declaration:
      return Builder::declaration(*stmt->decl);
    case assignment:
      return Builder::assignment(*stmt);
    case call:
      return expression(*stmt->value);
    case conditional: {
      const Split split = condition(*stmt->value);
      const Flow if_holds = statement(split.holds == Graph::kNever ? nullptr : stmt->body);
      return branches(split, if_holds, statement(split.fails == Graph::kNever ? nullptr : stmt->otherwise));
    }
    case switch_on:
      return switch_statement(*stmt);
    case loop:
      return Builder::loop(*stmt);
    case loop_over:
      return Builder::loop_over(*stmt);
    case leave_loop:
      return {.ends = Graph::kNever, .breaks = Graph::kFree};
    case next_iteration:
      return {.ends = Graph::kNever, .continues = Graph::kFree};
    case return_from:
      return then(stmt->value != nullptr ? expression(*stmt->value) : Flow(), {Graph::kNever, Graph::kFree});
    case exit:
      return {.ends = Graph::kNever, .exits = Graph::kFree};
    default:
      break;
  }
  Flow flow;
  for (const Stmt* inner : stmt->statements) flow = then(flow, statement(inner));
  return flow;
}

// A switch is a jump through a table, so it costs one branch however many cases it has.
Builder::Flow Builder::switch_statement(const Stmt& stmt) {
  const std::vector<Case>& cases = stmt.cases;
  std::vector<Flow> bodies(cases.size() + 1);
  for (std::size_t i = cases.size(); i-- > 0;)
    bodies[i] = cases[i].body != nullptr ? statement(cases[i].body) : bodies[i + 1];
  const auto body_for = [&](const Integer& value) {
    return bodies[std::ranges::find_if(cases,
                                       [&](const Case& branch) {
                                         return branch.labels[0]->constant == nullptr ||
                                                branch.labels[0]->constant->number == value;
                                       }) -
                  cases.begin()];
  };
  if (stmt.value->constant != nullptr) return body_for(stmt.value->constant->number);
  const Flow jump = step({Operation::branch}, stmt.at);
  if (stmt.value->builtin == Builtin::action_run && stmt.value->operands[0]->builtin == Builtin::apply) {
    const Applied applied = table(*stmt.value->operands[0]);
    const std::size_t actions = applied.arms.size() / 2;
    Flow flow = {.ends = Graph::kNever, .exits = applied.exits};
    for (std::size_t arm = 0; arm < applied.arms.size(); ++arm) {
      flow = either(flow, then(then({applied.arms[arm]}, jump),
                               body_for(static_cast<std::int64_t>(arm < actions ? arm : arm - actions))));
    }
    return flow;
  }
  std::vector<Graph::Arm> arms(cases.size() + 1, {"default"});
  for (std::size_t i = 0; i < cases.size(); ++i) {
    arms[i].name = text_of(*cases[i].labels[0]);
    if (cases[i].labels[0]->constant == nullptr) arms.back().odds = Graph::Arm::Odds::never;
  }
  const auto& branch =
      graph_.branch({frame_.instance, &stmt}, {branch_name(text_of(*stmt.value)), stmt.at}, std::move(arms));
  Flow flow = {Graph::kNever};
  for (std::size_t i = 0; i < bodies.size(); ++i) flow = either(flow, then({branch.arm(i)}, bodies[i]));
  return then(then(expression(*stmt.value), jump), flow);
}

}  // namespace interlock::p4
