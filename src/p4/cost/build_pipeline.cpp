#include <algorithm>

#include "p4/cost/builder.hpp"

namespace interlock::p4 {

// What every architecture comes to: a way in, then any number of ways out, each of which may lead back.
struct Builder::Shape {
  Term ingress = Graph::kFree, egress = Graph::kFree;
  Term departure = Graph::kFree;  // For a packet that egress does not drop.
  Term reparsing = Graph::kFree;  // For a clone from ingress.
  bool has_egress = false;
  bool multicasts = false, resubmits = false, recirculates = false, ingress_clones = false,
       egress_clones = false;
};

Graph build_graph(const Design& design, const Limits& limits, const Stage* only) {
  return Builder(design, limits, only != nullptr).build(only);
}

Graph Builder::build(const Stage* only) && {
  graph_.root = only != nullptr ? stage(*only) : pipeline();
  return std::move(graph_);
}

Graph::Term Builder::stage(const Stage& stage) {
  owner_ = {&stage};
  const Flow flow = callee(*stage.instance->type->decl, {stage.instance, stage.instance->bindings});
  graph_.parts.emplace_back(std::exchange(owner_, {}), graph_.sum(flow.ends, flow.exits));
  return graph_.parts.back().second;
}

Graph::Term Builder::stages(std::size_t from, std::size_t to) {
  Term term = Graph::kFree;
  for (; from < to; ++from) term = graph_.product(term, stage(design_.stages()[from]));
  return term;
}

Builder::Shape Builder::shape() {
  const auto asks = [&](std::size_t from, std::size_t to, std::initializer_list<const char*> requests) {
    return std::any_of(&design_.stages()[from], &design_.stages()[to - 1] + 1, [&](const Stage& stage) {
      return std::ranges::any_of(requests,
                                 [&](const char* request) { return requests_[&stage].contains(request); });
    });
  };
  Shape shape;
  switch (design_.architecture()) {
    case Architecture::v1model:
      shape.reparsing = stages(0, 1);
      shape.ingress = graph_.product(shape.reparsing, stages(1, 3));
      shape.egress = stages(3, 4);
      shape.departure = stages(4, 6);
      shape.has_egress = true;
      shape.multicasts = asks(0, 3, {".mcast_grp"});
      shape.resubmits = asks(0, 3, {"resubmit", "resubmit_preserving_field_list"});
      shape.recirculates = asks(0, 6, {"recirculate", "recirculate_preserving_field_list"});
      shape.ingress_clones = asks(0, 3, {"clone", "clone3", "clone_preserving_field_list"});
      shape.egress_clones = asks(3, 4, {"clone", "clone3", "clone_preserving_field_list"});
      break;
    case Architecture::psa:
      shape.ingress = stages(0, 3);
      shape.egress = stages(3, 6);
      shape.has_egress = true;
      shape.multicasts = asks(0, 3, {".multicast_group"});
      shape.resubmits = asks(0, 3, {".resubmit"});
      shape.recirculates =
          std::ranges::count(design_.program().tree.exprs, "PSA_PORT_RECIRCULATE", &Expr::text) > 0;
      shape.ingress_clones = asks(0, 3, {".clone"});
      shape.egress_clones = asks(3, 6, {".clone"});
      break;
    default:
      shape.ingress = stages(0, design_.stages().size());
      shape.resubmits = design_.architecture() == Architecture::pna && asks(0, 4, {"recirculate"});
  }
  return shape;
}

Graph::Term Builder::copies(const Fork& fork, const std::string& name, std::int64_t most, Term each) {
  std::vector<Graph::Arm> arms;
  for (std::int64_t count = 0; count <= most; ++count) {
    arms.push_back({std::to_string(count),
                    (count == 0) == (fork == kReplicas) ? Graph::Arm::Odds::rare : Graph::Arm::Odds::usual});
  }
  rely_on(fmt::format("there are at most {} {}", most, name));
  const Position at = design_.program().main->at;
  const auto& branch = graph_.branch(fork, {name, at}, std::move(arms));
  each = graph_.product(step({Operation::replica}, at).ends, each);
  Term all = Graph::kNever;
  for (std::int64_t count = most; count >= 0; --count)
    all = graph_.sum(branch.arm(count), graph_.product(each, all));
  return all;
}

Graph::Term Builder::fate(const Fork& fork, const std::string& name,
                          const std::vector<std::pair<std::string, Term>>& ways) {
  using Odds = Graph::Arm::Odds;
  std::vector<Graph::Arm> arms;
  arms.reserve(ways.size());
  for (const auto& [way, term] : ways)
    arms.push_back({way, term == Graph::kNever ? Odds::never : arms.empty() ? Odds::usual : Odds::rare});
  const auto& branch = graph_.branch(fork, {name, design_.program().main->at}, std::move(arms));
  Term all = Graph::kNever;
  for (std::size_t i = 0; i < ways.size(); ++i)
    all = graph_.sum(all, graph_.product(branch.arm(i), ways[i].second));
  return all;
}

Graph::Term Builder::pipeline() {
  const Shape shape = this->shape();
  const bool repeats = shape.resubmits || shape.recirculates || shape.egress_clones;
  if (repeats) rely_on(fmt::format("a packet makes at most {} passes", limits_.passes));
  const auto when = [](bool possible, Term term) { return possible ? term : Graph::kNever; };
  // From ingress and from egress to the end, with one pass less to go. With none, the packet is dropped.
  Term ingress = Graph::kFree;
  Term egress = Graph::kFree;
  for (std::int64_t pass = 0; pass < (repeats ? limits_.passes : 1); ++pass) {
    const Term again = ingress;
    if (shape.has_egress) {
      const Term clones =
          shape.egress_clones ? copies(kEgressClones, "egress clones", limits_.clones, egress) : Graph::kFree;
      egress = graph_.product(
          graph_.product(shape.egress, clones),
          fate(kEgressFate, "after egress",
               {{"forward", shape.departure},
                {"drop", Graph::kFree},
                {"recirculate", when(shape.recirculates, graph_.product(shape.departure, again))}}));
    }
    ingress = shape.ingress;
    if (shape.ingress_clones) {
      ingress = graph_.product(ingress, copies(kIngressClones, "ingress clones", limits_.clones,
                                               graph_.product(shape.reparsing, egress)));
    }
    if (!shape.has_egress && !shape.resubmits) break;
    const Term replicas =
        shape.multicasts ? copies(kReplicas, "multicast replicas", limits_.replicas, egress) : Graph::kNever;
    ingress = graph_.product(
        ingress, fate(kIngressFate, "after ingress",
                      {{"forward", egress},
                       {"drop", Graph::kFree},
                       {shape.has_egress ? "resubmit" : "recirculate", when(shape.resubmits, again)},
                       {"multicast", replicas}}));
  }
  return graph_.product(step({Operation::packet}, design_.program().main->at).ends, ingress);
}

}  // namespace interlock::p4
