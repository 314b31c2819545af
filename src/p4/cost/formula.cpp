#include "p4/cost/formula.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace interlock::p4 {
namespace {

using NodeKind = Graph::Node::Kind;

Polynomial mean_price(const Model& model, const Graph::Step& step) {
  return model.price(step).cycles +
         Polynomial::symbol("m") * model.target().miss * model.price(step).accesses;
}

Polynomial with_values(const Polynomial& formula, const Target& target) {
  Polynomial result;
  for (const auto& [product, coefficient] : formula.terms()) {
    Polynomial term = coefficient;
    for (const std::string& name : product) {
      term = term * (target.constants.contains(name) ? target.constants.at(name) : Polynomial::symbol(name));
    }
    result = result + term;
  }
  return result;
}

// Each arm as a polynomial. The last that is taken in each branch is what the others leave.
std::vector<Polynomial> symbolic_arms(const Graph& graph, const Conditions& conditions, Json& symbols) {
  std::vector<std::vector<std::size_t>> taken(graph.branches.size());
  std::size_t free = 0;
  for (std::size_t arm = 0; arm < graph.arms.size(); ++arm) {
    if (graph.arms[arm].odds != Graph::Arm::Odds::usual && conditions.arms[arm] == 0) continue;
    if (!taken[graph.arms[arm].branch].empty()) ++free;
    taken[graph.arms[arm].branch].push_back(arm);
  }
  std::vector<Polynomial> arms(graph.arms.size());
  for (const std::vector<std::size_t>& own : taken) {
    arms[own.back()] = 1;
    for (std::size_t i = 0; i + 1 < own.size(); ++i) {
      const std::string name = free == 1 ? "p" : fmt::format("p{}", symbols.size());
      symbols[name] = graph.arm_text(own[i]);
      arms[own[i]] = Polynomial::symbol(name);
      arms[own.back()] = arms[own.back()] + arms[own[i]] * -1;
    }
  }
  return arms;
}

std::optional<Polynomial> expanded_mean(const Model& model, const std::vector<Polynomial>& arms) {
  constexpr std::size_t kMaxTerms = 80;
  const Graph& graph = model.graph();
  std::vector<Polynomial> mass;
  std::vector<Polynomial> first;
  for (const auto& [kind, left, right] : graph.nodes) {
    if (kind == NodeKind::sum) {
      mass.push_back(mass[left] + mass[right]);
      first.push_back(first[left] + first[right]);
    } else if (kind == NodeKind::product) {
      mass.push_back(mass[left] * mass[right]);
      first.push_back(first[left] * mass[right] + mass[left] * first[right]);
    } else {
      mass.push_back(kind == NodeKind::arm ? arms[left] : Polynomial(kind == NodeKind::never ? 0 : 1));
      first.push_back(kind == NodeKind::step ? mean_price(model, graph.steps[left]) : 0);
    }
    const auto too_long = [](const Polynomial& part) {
      return part.terms().size() > kMaxTerms ||
             std::ranges::any_of(part.terms(), [](const auto& term) { return term.first.size() > 12; });
    };
    if (too_long(mass.back()) || too_long(first.back())) return std::nullopt;
  }
  return first[graph.root];
}

Polynomial mean_by_constant(const Model& model, const Conditions& conditions) {
  const Graph& graph = model.graph();
  const std::vector<Model::Moments> outside = model.surroundings(model.moments(conditions));
  std::map<std::uint32_t, std::pair<const Graph::Step*, double>> runs;
  for (Graph::Term term = 0; term < graph.nodes.size(); ++term) {
    if (graph.nodes[term].kind != NodeKind::step) continue;
    const Graph::Step& step = graph.steps[graph.nodes[term].left];
    runs[step.work] = {&step, runs[step.work].second + outside[term].mass};
  }
  Polynomial mean;
  for (const auto& [work, run] : runs) mean = mean + mean_price(model, *run.first) * run.second;
  return mean;
}

}  // namespace

Json short_formula(const Model& model, const Traffic& traffic) {
  const Json miss = {{"m", "the probability of a cache miss"}};
  Json symbols = miss;
  std::optional<Polynomial> mean;
  if (model.graph().nodes.size() < 2000)
    mean = expanded_mean(model, symbolic_arms(model.graph(), traffic.conditions, symbols));
  if (!mean) {
    symbols = miss;
    mean = mean_by_constant(model, traffic.conditions);
  }
  return {{"average", with_values(*mean, model.target()).text()},
          {"symbolic", mean->text()},
          {"symbols", symbols}};
}

// A constant's name starts with a letter, so no term's can clash with it.
std::string full_formula(const Model& model, const Traffic& traffic) {
  const Graph& graph = model.graph();
  std::string text =
      "# The mean cost in cycles. Of each term, _w is its probability and _c is that times its cost.\n";
  const auto out = std::back_inserter(text);
  for (const auto& [name, value] : model.target().constants) fmt::format_to(out, "{} = {}\n", name, value);
  fmt::format_to(out, "m = {}\n", traffic.conditions.cache_miss);
  for (std::size_t arm = 0; arm < graph.arms.size(); ++arm) {
    if (graph.arms[arm].odds != Graph::Arm::Odds::never)
      fmt::format_to(out, "p{} = {}  # {}\n", arm, traffic.conditions.arms[arm], quote(graph.arm_text(arm)));
  }
  for (Graph::Term term = 0; term <= graph.root; ++term) {
    const auto& [kind, left, right] = graph.nodes[term];
    fmt::format_to(out, "_w{0}, _c{0} = ", term);
    if (kind == NodeKind::sum) fmt::format_to(out, "_w{0} + _w{1}, _c{0} + _c{1}\n", left, right);
    if (kind == NodeKind::product)
      fmt::format_to(out, "_w{0}*_w{1}, _c{0}*_w{1} + _w{0}*_c{1}\n", left, right);
    if (kind == NodeKind::arm) fmt::format_to(out, "p{}, 0\n", left);
    if (kind == NodeKind::step)
      fmt::format_to(out, "1, {}\n", mean_price(model, graph.steps[left]).text(true));
    if (kind <= NodeKind::free) fmt::format_to(out, "{}, 0\n", kind == NodeKind::free ? 1 : 0);
  }
  return text + fmt::format("average = _c{}\n", graph.root);
}

}  // namespace interlock::p4
