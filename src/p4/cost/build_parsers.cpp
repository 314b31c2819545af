#include <fmt/format.h>

#include <algorithm>

#include "p4/cost/builder.hpp"
#include "p4/syntax/walk.hpp"

namespace interlock::p4 {
namespace {

const Decl& start_of(const Decl& parser) { return **std::ranges::find(parser.members, "start", &Decl::name); }

// Whether the expression means the same object on every visit to any of the parser's states.
bool is_fixed_place(const Expr& expr, const Decl& parser) {
  if (expr.kind == Expr::Kind::name)
    return expr.decl->kind == Decl::Kind::parameter || std::ranges::count(parser.members, expr.decl) > 0;
  const bool fixed = expr.kind == Expr::Kind::member
                         ? expr.builtin == Builtin::none
                         : expr.kind == Expr::Kind::index && expr.operands[1]->constant != nullptr;
  return fixed && is_fixed_place(*expr.operands[0], parser);
}

// Adds what a statement is sure to use up. A parser that it applies counts for its first state.
void add_progress(const Stmt& stmt, const Design& design, const Frame& frame, ParserState& state,
                  bool nested) {
  if (stmt.kind == Stmt::Kind::block) {
    for (const Stmt* inner : stmt.statements) add_progress(*inner, design, frame, state, nested);
  }
  if (stmt.kind != Stmt::Kind::call || stmt.value->decl == nullptr) return;
  const Expr& call = *stmt.value;
  if (call.builtin == Builtin::apply && !nested) {
    const Frame inner = design.callee_frame(call, frame);
    add_progress(*start_of(*inner.instance->type->decl).body, design, inner, state, true);
  }
  const Argument* first = argument_at(call, 0);
  if (first == nullptr) return;
  const std::string name = extern_name(*call.decl);
  if (name == "packet_in.advance" && first->value->constant != nullptr)
    state.bits += first->value->constant->number.clamped();
  if (name != "packet_in.extract") return;
  state.bits += design.concrete(*first->type, frame).min_bits;
  const Expr* next = first->value;
  if (next->kind == Expr::Kind::member && next->builtin == Builtin::none)
    next = next->operands[0];  // In a union.
  if (!nested && next->builtin == Builtin::next &&
      is_fixed_place(*next->operands[0], *frame.instance->type->decl)) {
    state.pushes.emplace_back(text_of(*next->operands[0]), next->operands[0]->type->size);
  }
}

bool matches_all(const Case& branch) {
  return std::ranges::all_of(branch.labels, [](const Expr* label) { return label->kind == Expr::Kind::any; });
}

std::string labels_text(const Case& branch) {
  std::vector<std::string> texts(branch.labels.size());
  std::ranges::transform(branch.labels, texts.begin(), [](const Expr* label) { return text_of(*label); });
  return fmt::to_string(fmt::join(texts, ", "));
}

void add_exit(Graph& graph, const Case& branch, Graph::Term way, ParserState& state) {
  if (branch.next == "reject") {
    state.rejects = graph.sum(state.rejects, way);
  } else {
    state.exits.push_back({branch.state, way});
  }
}

}  // namespace

Builder::Flow Builder::states(const Decl& parser) {
  // Only states that can be reached are translated, so that no other's externs need a price.
  std::vector<const Decl*> found = {&start_of(parser)};
  std::set<const Decl*> seen = {nullptr, found[0]};
  std::vector<ParserState> states;
  while (states.size() < found.size()) {
    for (const auto& exit : states.emplace_back(state(*found[states.size()])).exits) {
      if (seen.insert(exit.next).second) found.push_back(exit.next);
    }
  }
  const ParserPaths paths = join_states(graph_, states, limits_);
  if (paths.needs_packet_length) rely_on(fmt::format("a packet has at most {} bytes", limits_.packet_bytes));
  if (paths.needs_step_limit)
    rely_on(fmt::format("{} gives up after {} states", parser.name, limits_.parser_steps));
  return {.ends = paths.accepts, .exits = paths.rejects};
}

ParserState Builder::state(const Decl& decl) {
  ParserState state{&decl};
  Flow flow;
  for (const Stmt* stmt : decl.body->statements) {
    const std::pair used(state.bits, state.pushes.size());
    add_progress(*stmt, design_, frame_, state, false);
    const Flow before = std::exchange(flow, then(flow, statement(stmt)));
    // A plain extract that fails costs nothing. Of any other statement, all may have run.
    const bool plain = stmt->kind == Stmt::Kind::call && stmt->value->builtin == Builtin::none &&
                       stmt->value->arguments.size() == 1;
    const Flow& spent = plain ? before : flow;
    if (used != std::pair(state.bits, state.pushes.size()))
      state.cut_short = graph_.sum(spent.ends, spent.exits);
  }
  for_each_written(*decl.body, [&](const Expr& written) {
    state.rewinds |= contains(design_.concrete(*written.type, frame_), Type::Kind::stack);
  });
  if (decl.transition->value != nullptr) {
    flow = then(flow, expression(*decl.transition->value));
    select(decl, flow.ends, state);
  } else {
    add_exit(graph_, decl.transition->cases[0], flow.ends, state);
  }
  state.rejects = graph_.sum(state.rejects, flow.exits);
  return state;
}

// Cases are tried in order, and each that is not the default costs a comparison.
void Builder::select(const Decl& decl, Term body, ParserState& state) {
  const Stmt& stmt = *decl.transition;
  std::vector<Graph::Arm> arms;
  Graph::Arm::Odds odds = Graph::Arm::Odds::usual;
  for (const Case& branch : stmt.cases) {
    arms.push_back({std::string(branch.next), odds, labels_text(branch)});
    if (matches_all(branch)) odds = Graph::Arm::Odds::never;
  }
  arms.push_back({"no match", stmt.cases.empty() ? odds : std::min(odds, Graph::Arm::Odds::rare)});
  const auto& fork =
      graph_.branch({frame_.instance, &stmt},
                    {fmt::format("{}.{}", frame_.instance->name, decl.name), stmt.at}, std::move(arms));
  const std::int64_t bits = bits_of(*stmt.value);
  Term tried = graph_.product(body, step({Operation::select, bits}, stmt.at).ends);
  for (std::size_t i = 0; i < stmt.cases.size(); ++i) {
    const Case& branch = stmt.cases[i];
    Flow comparison;
    for (const Expr* label : branch.labels) comparison = then(comparison, expression(*label));
    if (const Decl* set = branch.labels[0]->decl; set != nullptr && set->kind == Decl::Kind::value_set) {
      comparison = step({Operation::value_set, bits, set->value->constant->number.clamped()}, branch.at);
    } else if (!matches_all(branch)) {
      comparison = then(comparison, step({Operation::select_case, bits}, branch.at));
    }
    state.rejects = graph_.sum(state.rejects, graph_.product(tried, comparison.exits));
    tried = graph_.product(tried, comparison.ends);
    add_exit(graph_, branch, graph_.product(tried, fork.arm(i)), state);
    if (matches_all(branch)) return;
  }
  state.rejects = graph_.sum(state.rejects, graph_.product(tried, fork.arm(stmt.cases.size())));
}

}  // namespace interlock::p4
