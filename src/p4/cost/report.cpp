#include <algorithm>
#include <nlohmann/json.hpp>

#include "p4/cost/analysis.hpp"
#include "p4/cost/formula.hpp"

namespace interlock::p4 {
namespace {

// Where the mean meets the budget, or null if it stays on one side.
Json crossing_of(const Curve& curve, double budget) {
  double low = 0;
  double high = curve.range;
  const bool starts_over = curve.mean(low) > budget;
  if (starts_over == (curve.mean(high) > budget)) return nullptr;
  for (int halvings = 0; halvings < 44; ++halvings) {
    const double middle = (low + high) / 2;
    ((curve.mean(middle) > budget) == starts_over ? low : high) = middle;
  }
  return figure(std::round(low * 1e9) / 1e9);
}

Json change_in(const Json& before, const Json& after) {
  Json change = Json::object();
  for (const char* key : {"best", "worst", "average"})
    change[key] = figure(after.value(key, 0.0) - before.value(key, 0.0));
  return change;
}

}  // namespace

Json Analysis::worst_path() const {
  const Source& source = design_.program().source;
  struct Line {
    Source::Location at;
    const Stage* stage = nullptr;
    double cycles = 0;
    std::vector<std::string> steps;
  };
  std::vector<Line> lines;
  const auto line_at = [&](Position position) -> Line& {
    const Source::Location at = source.locate(position);
    if (lines.empty() || lines.back().at.file != at.file || lines.back().at.line != at.line)
      lines.push_back({at});
    return lines.back();
  };
  for (const auto& [term, times] : model_.worst_path()) {
    const std::size_t index = graph_.nodes[term].left;
    const std::string count = times > 1 ? fmt::format(" x{:g}", times) : "";
    if (graph_.nodes[term].kind == Graph::Node::Kind::arm) {
      const Graph::Branch& branch = graph_.branches[graph_.arms[index].branch];
      if (branch.kind == Graph::Branch::Kind::choice)
        line_at(branch.at).steps.push_back(graph_.arm_text(index) + count);
    } else if (const Graph::Step& step = graph_.steps[index]; model_.cycles(step, 1) > 0) {
      Line& line = line_at(step.at);
      line.stage = step.owner.stage;
      line.cycles += times * model_.cycles(step, 1);
      line.steps.push_back(graph_.works[step.work].name() + count);
    }
  }
  Json path = Json::array();
  for (const Line& line : lines) {
    path.push_back({{"file", line.at.file},
                    {"line", line.at.line},
                    {"stage", line.stage != nullptr ? Json(line.stage->name) : Json()},
                    {"cycles", figure(line.cycles)},
                    {"steps", line.steps}});
  }
  return path;
}

// `best` and `worst` are of one run. `average` and `on_worst_path` are shares of the totals.
void Analysis::add_parts(Json& report) const {
  const std::vector<Model::Moments> outside = model_.surroundings(model_.moments(traffic_.conditions));
  std::vector<double> on_path(graph_.nodes.size());
  for (const auto& [term, times] : model_.worst_path()) on_path[term] = times;
  std::map<Graph::Owner, std::pair<double, double>> shares;
  for (Graph::Term term = 0; term < graph_.nodes.size(); ++term) {
    if (graph_.nodes[term].kind != Graph::Node::Kind::step) continue;
    const Graph::Step& step = graph_.steps[graph_.nodes[term].left];
    const auto charge = [&](const Graph::Owner& owner) {
      shares[owner].first += outside[term].mass * model_.cycles(step, traffic_.conditions.cache_miss);
      shares[owner].second += on_path[term] * model_.cycles(step, 1);
    };
    charge(step.owner);
    if (step.owner.table != nullptr) charge({step.owner.stage});
  }
  report["stages"] = report["tables"] = Json::array();
  for (const auto& [owner, term] : graph_.parts) {
    Json part = {{"name", owner.table != nullptr ? owner.table->name : owner.stage->name},
                 {"best", figure(model_.best(term))},
                 {"worst", figure(model_.worst(term))},
                 {"average", figure(shares[owner].first)},
                 {"on_worst_path", figure(shares[owner].second)}};
    if (owner.table != nullptr) {
      part["stage"] = owner.stage->name;
      part["at"] = design_.program().source.where(owner.table->decl->at);
    }
    report[owner.table != nullptr ? "tables" : "stages"].push_back(std::move(part));
  }
}

Json Analysis::assumptions() const {
  Json assumed = {
      {"branches", Json::array()}, {"limits", graph_.bounds}, {"well_formed_packets", !traffic_.measured}};
  if (!traffic_.cache_miss_stated) assumed["cache_miss"] = traffic_.conditions.cache_miss;
  if (question_.line_rate && !question_.frame_bytes && !traffic_.frame_bytes)
    assumed["frame_bytes"] = figure(frame_bytes());
  for (std::size_t index = 0; const Graph::Branch& branch : graph_.branches) {
    if (traffic_.stated[index++] || branch.kind == Graph::Branch::Kind::failure) continue;
    std::map<std::string, double> sums;
    for (std::size_t arm = branch.first_arm; arm < branch.first_arm + branch.arm_count; ++arm) {
      const bool shown =
          graph_.arms[arm].odds != Graph::Arm::Odds::never && !graph_.arms[arm].name.starts_with("miss to ");
      if (shown) sums[graph_.arms[arm].name] += traffic_.conditions.arms[arm];
    }
    assumed["branches"].push_back(
        {{"name", branch.name}, {"at", design_.program().source.where(branch.at)}, {"arms", sums}});
  }
  return assumed;
}

Json Analysis::report() const {
  Json report = verdict();
  report["architecture"] = design_.architecture_name();
  report["target"] = target_.name;
  report["part"] = question_.part;
  report["formula"] = short_formula(model_, traffic_);
  report["worst_path"] = worst_path();
  report["assumed"] = assumptions();
  add_parts(report);
  if (traffic_.measured) {
    report["capture"] = {{"packets", traffic_.measured->packets},
                         {"outside_bounds", traffic_.measured->outside_bounds},
                         {"operations", traffic_.measured->operations},
                         {"average_by_formula", figure(model_.mean(traffic_.conditions))}};
  }
  for (const Curve& curve : curves()) {
    if (budget_)
      report["crossings"].push_back({{"parameter", question_.vary},
                                     {"given", curve.given},
                                     {"value", crossing_of(curve, *budget_)},
                                     {"over_at_zero", curve.mean(0) > *budget_}});
  }
  return report;
}

Json compare_reports(const Json& before, const Json& after) {
  Json result = {{"change", change_in(before, after)}};
  for (const char* key : {"best", "worst", "average", "budget", "verdict", "judged_by"}) {
    if (!after.contains(key)) continue;
    result["old"][key] = before[key];
    result["new"][key] = after[key];
  }
  for (const char* kind : {"stages", "tables"}) {
    std::map<std::string, std::pair<Json, Json>> parts;
    for (const Json& part : before[kind]) parts[part["name"]].first = part;
    for (const Json& part : after[kind]) parts[part["name"]].second = part;
    result[kind] = Json::array();
    for (const auto& [name, sides] : parts) {
      const auto or_empty = [](const Json& side) { return side.is_null() ? Json::object() : side; };
      Json change = change_in(or_empty(sides.first), or_empty(sides.second));
      if (change == change_in(Json::object(), Json::object()) && !sides.first.is_null() &&
          !sides.second.is_null())
        continue;
      change["name"] = name;
      change["status"] = sides.first.is_null() ? "added" : sides.second.is_null() ? "removed" : "changed";
      result[kind].push_back(std::move(change));
    }
  }
  return result;
}

}  // namespace interlock::p4
