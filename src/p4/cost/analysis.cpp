#include "p4/cost/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "p4/cost/builder.hpp"
#include "p4/cost/quantity.hpp"
#include "p4/cost/recorder.hpp"
#include "p4/run/control_plane.hpp"
#include "p4/run/pcap.hpp"

namespace interlock::p4 {
namespace {

constexpr double kSmallestFrame = 64;

const Stage* stage_named(const Design& design, std::string_view part) {
  if (part == "all") return nullptr;
  std::vector<std::string_view> names;
  for (const Stage& stage : design.stages()) {
    if (stage.name == part || (part == "parser" && stage.instance->type->is(Type::Kind::parser)))
      return &stage;
    names.push_back(stage.name);
  }
  reject("the program has no part '{}': it has all, {}", part, fmt::join(names, ", "));
}

double positive_quantity(const std::string& text, std::string_view what, std::string_view example) {
  // A bare 10 or 4.3 has surely lost its G.
  const double value = parse_quantity(text).value_or(0);
  if (value < 1000) reject("the {} '{}' is not one such as {}", what, text, example);
  return value;
}

}  // namespace

Json figure(double value) {
  value = std::stod(fmt::format("{:.12g}", value));
  return value == std::floor(value) && std::abs(value) < 1e15 ? Json(static_cast<std::int64_t>(value))
                                                              : Json(value);
}

Analysis::Analysis(const Program& program, Question question)
    : question_(std::move(question)),
      design_(program),
      target_(Target::load(question_.target, question_.folder)),
      only_(stage_named(design_, question_.part)),
      graph_(build_graph(design_, target_.limits, only_)),
      model_(graph_, target_, program.source),
      traffic_(assumed_traffic(model_)) {
  read_traffic();
  settle_budget();
}

void Analysis::read_traffic() {
  const std::string text = question_.traffic ? read_file(question_.folder / *question_.traffic) : "";
  if (question_.entries && !is_capture(text))
    reject("table entries serve only to run a capture, which is given as the traffic");
  if (is_capture(text)) {
    replay(text);
  } else if (question_.traffic) {
    const std::optional<Graph> whole =
        only_ != nullptr ? std::optional(build_graph(design_, target_.limits, nullptr)) : std::nullopt;
    read_profile(traffic_, text, *question_.traffic, graph_,
                 question_.lenient ? nullptr
                 : whole           ? &*whole
                                   : &graph_,
                 design_.program().source);
  }
  if (!question_.cache_miss) return;
  traffic_.conditions.cache_miss = parse_quantity(*question_.cache_miss).value_or(2);
  traffic_.cache_miss_stated = true;
  if (traffic_.conditions.cache_miss > 1)
    reject("the cache miss rate '{}' is not a probability from 0 to 1", *question_.cache_miss);
}

void Analysis::replay(std::string_view capture) {
  Recorder recorder(model_, only_);
  const std::unique_ptr<Switch> target = Switch::make(design_, recorder, target_.limits.parser_steps);
  if (question_.entries)
    ControlPlane(*target).load(read_file(question_.folder / *question_.entries), *question_.entries);
  double frames = 0, total = 0, smallest = std::numeric_limits<double>::max();
  for_each_frame(capture, *question_.traffic, [&](std::string bytes) {
    constexpr double kChecksum = 4;  // A capture has neither this nor, where it was sent, the padding.
    const double size = std::max(static_cast<double>(bytes.size()) + kChecksum, kSmallestFrame);
    ++frames;
    total += size;
    smallest = std::min(smallest, size);
    recorder.process(*target, {question_.port, std::move(bytes)});
  });
  recorder.fill(traffic_);
  if (traffic_.measured->packets == 0)
    reject("{}: no packet of the capture reaches the code that is costed", *question_.traffic);
  traffic_.frame_bytes = question_.judge == "worst" ? smallest : total / frames;
}

void Analysis::settle_budget() {
  if (question_.budget && question_.line_rate) reject("give a budget or a line rate, not both");
  if (!(question_.budget.value_or(0) >= 0 && question_.frame_bytes.value_or(1) >= 1) ||
      std::isinf(question_.budget.value_or(0) + question_.frame_bytes.value_or(0))) {
    reject("a budget cannot be negative, and a frame has at least one byte");
  }
  if (question_.judge != "auto" && question_.judge != "worst" && question_.judge != "mean")
    reject("a verdict is by `worst` or by `mean`, not by '{}'", question_.judge);
  budget_ = question_.budget;
  if (!question_.line_rate) return;
  budget_ =
      budget_for(positive_quantity(*question_.line_rate, "line rate", "10G"), frame_bytes(),
                 question_.clock ? positive_quantity(*question_.clock, "clock", "4.3GHz") : target_.clock);
}

double Analysis::frame_bytes() const {
  return question_.frame_bytes.value_or(traffic_.frame_bytes.value_or(kSmallestFrame));
}

Json Analysis::verdict() const {
  const double miss = traffic_.conditions.cache_miss;
  Model::Moments all = model_.moments(traffic_.conditions)[graph_.root];
  double over = 0;
  double worst = model_.worst(graph_.root);
  // A capture's own packets give these exactly, where the formula would take its branches as independent.
  if (traffic_.measured) {
    all = {};
    for (const auto& [pair, packets] : traffic_.measured->costs) {
      const Model::Cost cost{pair.first, pair.second};
      // A packet that passes the target's limits can cost more than the bound.
      if (traffic_.measured->outside_bounds > 0)
        worst = std::max(worst, pair.first + pair.second * model_.miss_cycles());
      all = all + Model::Moments{static_cast<long double>(packets)} * model_.moments(cost, miss);
      if (budget_) over += model_.share_over(*budget_, cost, miss) * packets / traffic_.measured->packets;
    }
  } else if (budget_) {
    over = model_.share_over(*budget_, traffic_.conditions);
  }

  Json result = {{"best", figure(model_.best(graph_.root))},
                 {"worst", figure(worst)},
                 {"average", figure(all.mean())},
                 {"variance", figure(std::round(all.spread / all.mass * 1e6) / 1e6)}};
  if (!budget_) return result;
  const bool by_mean = question_.judge == "mean" || (question_.judge == "auto" && question_.traffic);
  result["budget"] = figure(*budget_);
  if (question_.line_rate) result["frame_bytes"] = figure(frame_bytes());
  result["judged_by"] = by_mean ? "average" : "worst";
  result["verdict"] =
      result[by_mean ? "average" : "worst"] <= result["budget"] ? "within-budget" : "over-budget";
  result["share_over_budget"] = figure(std::round(over * 1e9) / 1e9);
  return result;
}

}  // namespace interlock::p4
