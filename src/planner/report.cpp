#include "planner/report.hpp"

#include <array>

#include "base/json_writer.hpp"
#include "base/text.hpp"

namespace interlock::planner {
namespace {

constexpr std::size_t kMostCulprits = 20;  // Of goals, and of constraints.

std::string action_name(const sfp::Model& model, const Plan::Step& step) {
  const std::string& owner = model.objects()[step.bindings[0]].name;
  const std::string& action = model.program().spelling(step.action->name);
  return owner.empty() ? action : owner + "." + action;
}

template <typename Visit>
void for_each_argument(const sfp::Model& model, const Plan::Step& step, const Visit& visit) {
  for (std::size_t i = 1; i < step.bindings.size(); ++i) {
    visit(model.program().spelling(step.action->parameters[i - 1].name),
          model.objects()[step.bindings[i]].name);
  }
}

std::vector<Plan::Culprit> culprits(const Plan& plan, bool goals) {
  std::vector<Plan::Culprit> found;
  std::ranges::copy_if(plan.culprits, std::back_inserter(found),
                       [&](const auto& culprit) { return culprit.is_goal == goals; });
  return found;
}

std::vector<std::string> blamed_objects(const sfp::Model& model, const Plan& plan) {
  std::vector<std::string> names;
  names.reserve(plan.objects.size());
  for (const sfp::Object object : plan.objects) names.push_back(model.objects()[object].name);
  return names;
}

void write_blame(JsonWriter& out, const sfp::Model& model, const Plan& plan) {
  const sfp::Program& program = model.program();
  out.key("blame").open('{');
  for (const bool goals : {true, false}) {
    const std::vector<Plan::Culprit> all = culprits(plan, goals);
    out.key(goals ? "goals" : "constraints").open('[');
    for (const Plan::Culprit& culprit : std::span(all).first(std::min(all.size(), kMostCulprits))) {
      out.open('{')
          .key("name")
          .string(program.spelling(culprit.name))
          .key("at")
          .string(program.position(culprit.place));
      out.key("text").string(program.excerpt(culprit.place)).close('}');
    }
    out.close(']');
  }
  out.key("objects").strings(blamed_objects(model, plan)).close('}');
}

std::string describe_blame(const sfp::Model& model, const Plan& plan) {
  constexpr std::size_t kShown = 5;
  const sfp::Program& program = model.program();
  std::string text = fmt::format("There is no plan: {}.\n", plan.reason);
  for (const bool goals : {true, false}) {
    const std::vector<Plan::Culprit> all = culprits(plan, goals);
    for (const Plan::Culprit& culprit : std::span(all).first(std::min(all.size(), kShown))) {
      text += fmt::format("  {} {}{}({}): {}\n", goals ? "goal" : "constraint",
                          program.spelling(culprit.name), culprit.name == sfp::kNoName ? "" : " ",
                          program.position(culprit.place), program.excerpt(culprit.place));
    }
    if (all.size() > kShown)
      text +=
          fmt::format("  and {}\n", count_of(all.size() - kShown, goals ? "more goal" : "more constraint"));
  }
  if (!plan.objects.empty())
    text += fmt::format("  objects: {}\n", list_some(blamed_objects(model, plan), 20));
  return text;
}

}  // namespace

std::string describe(const sfp::Model& model, const Plan::Step& step) {
  std::vector<std::string> arguments;
  for_each_argument(model, step, [&](const std::string& name, const std::string& value) {
    arguments.push_back(name + "=" + value);
  });
  return arguments.empty() ? action_name(model, step)
                           : fmt::format("{}({})", action_name(model, step), fmt::join(arguments, ", "));
}

std::string to_json(const sfp::Model& model, const Plan& plan, std::string_view members) {
  constexpr std::array<std::string_view, 3> kStatuses = {"solved", "unsolvable", "unknown"};
  JsonWriter out;
  out.open('{').key("status").string(kStatuses.at(static_cast<std::size_t>(plan.status)));
  if (plan.status != Plan::Status::solved) out.key("reason").string(plan.reason);
  if (plan.status == Plan::Status::unsolvable) write_blame(out, model, plan);
  out.members(members).key("waves").number(plan.waves()).key("steps").open('[');
  for (std::int64_t id = 0; const Plan::Step& step : plan.steps) {
    out.open('{').key("id").number(id++).key("action").string(action_name(model, step)).key("args").open('{');
    for_each_argument(
        model, step, [&](const std::string& name, const std::string& value) { out.key(name).string(value); });
    out.close('}').key("after").open('[');
    for (const std::uint32_t earlier : step.after) out.number(earlier);
    out.close(']').key("wave").number(step.wave).key("text").string(describe(model, step)).close('}');
  }
  return out.close(']').close('}').take();
}

std::string to_text(const sfp::Model& model, const Plan& plan) {
  if (plan.status == Plan::Status::unknown)
    return fmt::format("No plan was found, though there may be one: {}.\n", plan.reason);
  if (plan.status == Plan::Status::unsolvable) return describe_blame(model, plan);
  if (plan.steps.empty()) return "The goal holds already.\n";
  std::string text;
  for (std::uint32_t wave = 0; const Plan::Step& step : plan.steps) {
    if (std::exchange(wave, step.wave) != step.wave) text += fmt::format("Wave {}\n", wave);
    text += fmt::format("  {}\n", describe(model, step));
  }
  return text +
         fmt::format("{} in {}.\n", count_of(plan.steps.size(), "step"), count_of(plan.waves(), "wave"));
}

std::string to_graphviz(const sfp::Model& model, const Plan& plan) {
  std::string text = "digraph workflow {\n  rankdir=LR;\n  node [shape=box];\n";
  for (std::size_t id = 0; id < plan.steps.size(); ++id) {
    text += fmt::format("  {} [label={}];\n", id, quote(describe(model, plan.steps[id])));
    for (const std::uint32_t earlier : plan.steps[id].after)
      text += fmt::format("  {} -> {};\n", earlier, id);
  }
  return text + "}\n";
}

}  // namespace interlock::planner
