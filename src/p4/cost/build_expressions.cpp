#include <algorithm>

#include "p4/cost/builder.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

// Which arms of a table the control plane can make a packet take.
std::vector<Graph::Arm> table_arms(const Table& table) {
  using Odds = Graph::Arm::Odds;
  const auto is_constant = [&](std::string_view name) {
    return table.find(name) != nullptr && table.find(name)->constant;
  };
  const std::size_t count = table.actions.size();
  std::vector<Graph::Arm> arms(2 * count + 1, {"", Odds::never});
  std::set<const Decl*> in_entries;
  for (const Table::Entry& entry : table.entries) in_entries.insert(entry.action.call->decl);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [call, annotations] = table.actions[i];
    const bool hits = !table.keys.empty() && find_annotation(annotations, "defaultonly") == nullptr &&
                      (!is_constant("entries") || in_entries.contains(call->decl));
    const bool misses =
        !is_constant("default_action") && find_annotation(annotations, "tableonly") == nullptr;
    arms[i] = {std::string(call->decl->name), hits ? Odds::usual : Odds::never, "hit"};
    arms[miss_arm(count, i)] = {fmt::format("miss to {}", call->decl->name),
                                misses ? Odds::rare : Odds::never};
  }
  arms[miss_arm(count, table.index_of(table.default_action != nullptr ? table.default_action->decl
                                                                      : nullptr))] = {"miss"};
  return arms;
}

}  // namespace

Builder::Flow Builder::operands(const Expr& expr) {
  Flow flow;
  for (const Expr* operand : expr.operands) flow = then(flow, expression(*operand));
  return flow;
}

Builder::Flow Builder::expression(const Expr& expr) {
  if (expr.constant != nullptr) return {};
  const Nested nested(depth_);
  if (nested.too_deep())
    design_.program().source.reject(expr.at, "calls and statements are nested more than {} deep",
                                    kMaxNesting);
  const auto finished_by = [&](Operation operation, std::int64_t bits) {
    const Flow before = operands(expr);
    return then(before, step({operation, bits}, expr.at));
  };
  using enum Expr::Kind;
  switch (expr.kind) {
    case call:
      return Builder::call(expr);
    case member:
      return then(operands(expr),
                  expr.builtin == Builtin::next || expr.builtin == Builtin::last ? may_fail(expr) : Flow());
    case index:
      return expr.operands[1]->constant != nullptr ? operands(expr) : finished_by(Operation::arithmetic, 32);
    case slice:
    case sized_slice:
    case unary:
      return finished_by(Operation::arithmetic, bits_of(expr));
    case binary:
      if (is_logical(expr.op)) return branches(condition(expr), {}, {});
      return finished_by(operation_of(expr.op), std::max(bits_of(expr), bits_of(*expr.operands[0])));
    case conditional: {
      const Split split = condition(*expr.operands[0]);
      const Flow if_holds = expression(*expr.operands[1]);
      return branches(split, if_holds, expression(*expr.operands[2]));
    }
    default:
      return operands(expr);
  }
}

Builder::Split Builder::condition(const Expr& expr) {
  if (expr.constant != nullptr)
    return expr.constant->number ? Split{Graph::kFree, Graph::kNever} : Split{Graph::kNever, Graph::kFree};
  const Nested nested(depth_);
  if (expr.op == Op::logical_not) {
    const Split inner = condition(*expr.operands[0]);
    return {inner.fails, inner.holds, inner.exits};
  }
  if (is_logical(expr.op)) {
    const Split left = condition(*expr.operands[0]);
    const Split right = condition(*expr.operands[1]);
    const bool both = expr.op == Op::logical_and;
    const Term undecided = both ? left.holds : left.fails;
    const auto after = [&](Term decided, Term way) {
      return graph_.sum(decided, graph_.product(undecided, way));
    };
    return {after(both ? Graph::kNever : left.holds, right.holds),
            after(both ? left.fails : Graph::kNever, right.fails), after(left.exits, right.exits)};
  }
  Split split{Graph::kNever, Graph::kNever};
  if ((expr.builtin == Builtin::hit || expr.builtin == Builtin::miss) &&
      expr.operands[0]->builtin == Builtin::apply) {
    const Applied applied = table(*expr.operands[0]);
    for (std::size_t arm = 0; arm < applied.arms.size(); ++arm) {
      Term& way =
          (arm < applied.arms.size() / 2) == (expr.builtin == Builtin::hit) ? split.holds : split.fails;
      way = graph_.sum(way, applied.arms[arm]);
    }
    split.exits = applied.exits;
  } else {
    const Flow value = expression(expr);
    const auto& branch =
        graph_.branch({frame_.instance, &expr}, {branch_name(text_of(expr)), expr.at}, {{"true"}, {"false"}});
    split = {graph_.product(value.ends, branch.arm(kHolds)), graph_.product(value.ends, branch.arm(kFails)),
             value.exits};
  }
  const Term jump = step({Operation::branch}, expr.at).ends;
  return {graph_.product(split.holds, jump), graph_.product(split.fails, jump), split.exits};
}

Builder::Flow Builder::call(const Expr& expr) {
  if (expr.builtin >= Builtin::min_bits) return {};
  if (expr.builtin == Builtin::apply && expr.decl->kind == Decl::Kind::table) {
    const Applied applied = table(expr);
    Flow flow = {.ends = Graph::kNever, .exits = applied.exits};
    for (const Term arm : applied.arms) flow.ends = graph_.sum(flow.ends, arm);
    return flow;
  }
  const Expr& called = *expr.operands[0];
  Flow flow = called.kind == Expr::Kind::member ? operands(called) : Flow();
  if (expr.builtin != Builtin::none && expr.builtin != Builtin::apply) {
    const bool shifts = expr.builtin == Builtin::push_front || expr.builtin == Builtin::pop_front;
    return then(flow, step(shifts ? Work{Operation::shift_stack, bits_of(*called.operands[0])}
                                  : Work{Operation::validity},
                           expr.at));
  }
  for (const Argument& argument : expr.arguments) {
    if (writes(argument.parameter->direction))
      requests_[owner_.stage].insert(fmt::format(".{}", argument.value->text));
    flow = then(flow, expression(*argument.value));
  }
  if (expr.decl->kind == Decl::Kind::method) return then(flow, extern_call(expr));
  flow = then(flow, step({Operation::call}, expr.at));
  Frame frame = design_.callee_frame(expr, frame_);
  const Decl& decl = expr.builtin == Builtin::apply ? *frame.instance->type->decl : *expr.decl;
  return then(flow, callee(decl, std::move(frame)));
}

Builder::Flow Builder::callee(const Decl& decl, Frame frame) {
  const Key key{&decl, frame.instance, frame.bindings, owner_};
  if (const auto known = callees_.find(key); known != callees_.end()) return known->second;
  std::swap(frame_, frame);
  Flow flow;
  for (const Decl* local : decl.members) flow = then(flow, declaration(*local));
  flow = then(flow, decl.kind == Decl::Kind::parser ? states(decl) : statement(decl.body));
  std::swap(frame_, frame);
  return callees_[key] = {.ends = graph_.sum(flow.ends, flow.returns), .exits = flow.exits};
}

Builder::Flow Builder::extern_call(const Expr& expr) {
  const std::string name = extern_name(*expr.decl);
  const Argument* first = argument_at(expr, 0);
  const Fork size{frame_.instance, &expr, 2};
  const auto reading = [&](Operation operation, const Type& type) {
    const Flow check = may_fail(expr);
    return then(check, sized(size, {operation, type.min_bits}, type.max_bits, expr.at));
  };
  if (name == "packet_in.lookahead")
    return reading(Operation::lookahead, design_.concrete(*expr.type, frame_));
  if (first != nullptr) {
    const Type& type = design_.concrete(*first->type, frame_);
    if (name == "packet_in.extract") return reading(Operation::extract, type);
    if (name == "packet_in.advance") return reading(Operation::advance, {});
    if (std::size_t header = 0; name == "packet_out.emit")
      return emit(expr, type, text_of(*first->value), header);
    if (name == "verify") {
      const auto& branch =
          graph_.branch({frame_.instance, &expr, 1},
                        {branch_name(text_of(*first->value)), expr.at, Graph::Branch::Kind::failure},
                        {{"true"}, {"false", Graph::Arm::Odds::rare}});
      return then(step({Operation::verify}, expr.at),
                  {.ends = branch.arm(kHolds), .exits = branch.arm(kFails)});
    }
  }
  requests_[owner_.stage].insert(name);
  const Work work = work_of_extern(expr, design_, frame_);
  if (!name.ends_with("_with_payload")) return step(work, expr.at);
  rely_on(fmt::format("a packet has at most {} bytes", limits_.packet_bytes));
  return sized(size, work, work.bits + 8 * limits_.packet_bytes, expr.at);
}

// `header` counts the headers that the call has come to.
Builder::Flow Builder::emit(const Expr& call, const Type& type, const std::string& path,
                            std::size_t& header) {
  Flow flow;
  if (type.is(Type::Kind::header)) {
    const std::size_t index = 2 * ++header + 1;
    const auto& branch = graph_.branch({frame_.instance, &call, index},
                                       {branch_name(path + ".isValid()"), call.at}, {{"true"}, {"false"}});
    flow = step({Operation::validity}, call.at);
    return then(flow, branches({branch.arm(kHolds), branch.arm(kFails)},
                               sized({frame_.instance, &call, index + 1}, {Operation::emit, type.min_bits},
                                     type.max_bits, call.at),
                               {}));
  }
  for (std::int64_t i = 0; type.is(Type::Kind::stack) && i < type.size; ++i) {
    flow = then(flow, emit(call, *type.element, fmt::format("{}[{}]", path, i), header));
  }
  for (const auto& [name, field] : type.fields)
    flow = then(flow, emit(call, *field, fmt::format("{}.{}", path, name), header));
  return flow;
}

Builder::Applied Builder::table(const Expr& apply) {
  const Decl& decl = *apply.decl;
  const Table& table = *decl.table;
  const Instance* instance = design_.find(&decl, frame_.instance);
  const Graph::Owner outer = std::exchange(owner_, {owner_.stage, instance});
  const auto [known, fresh] = tables_.emplace(Key{&decl, instance, frame_.bindings, owner_}, Applied());
  Applied& applied = known->second;
  if (fresh) {
    Flow search;
    for (const Table::Key& key : table.keys) search = then(search, expression(*key.value));
    const Lookup lookup = lookup_of(table, design_, frame_);
    if (lookup.search.entries == 0 && !table.keys.empty())
      rely_on(fmt::format("a table without a size has {} entries", limits_.table_entries));
    search = then(search, step(lookup.search, decl.at));
    const auto& branch = graph_.branch({instance, &decl}, {instance->name, decl.at}, table_arms(table));
    const std::size_t count = table.actions.size();
    Term all = applied.exits = search.exits;
    for (std::size_t arm = 0; arm <= 2 * count; ++arm) {
      Flow flow = {graph_.product(search.ends, branch.arm(arm))};
      if (arm < count && lookup.selection) flow = then(flow, step(*lookup.selection, decl.at));
      if (arm < 2 * count && flow.ends != Graph::kNever)
        flow = then(flow, call(*table.actions[arm % count].call));
      applied.arms.push_back(flow.ends);
      applied.exits = graph_.sum(applied.exits, flow.exits);
      all = graph_.sum(all, graph_.sum(flow.ends, flow.exits));
    }
    graph_.parts.emplace_back(owner_, all);
  }
  owner_ = outer;
  return applied;
}

}  // namespace interlock::p4
