#include "p4/cost/traffic.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/text.hpp"
#include "base/yaml.hpp"
#include "p4/cost/quantity.hpp"

namespace interlock::p4 {
namespace {

using Odds = Graph::Arm::Odds;

std::string squeezed(std::string_view text) {
  std::string result(text);
  std::erase(result, ' ');
  return result;
}

// Spreads a probability evenly over those of the arms that have the best odds.
void spread(Conditions& conditions, const Graph& graph, std::vector<std::size_t> arms, double probability) {
  Odds best = Odds::rare;
  for (const std::size_t arm : arms) {
    best = std::max(best, graph.arms[arm].odds);
    conditions.arms[arm] = 0;
  }
  std::erase_if(arms, [&](std::size_t arm) { return graph.arms[arm].odds != best; });
  for (const std::size_t arm : arms) conditions.arms[arm] = probability / arms.size();
}

bool is_named(const Graph::Arm& arm, const std::string& name) {
  if (arm.name == name || arm.name == lower_case(name) || squeezed(arm.alias) == squeezed(name)) return true;
  // A case that is a number answers to any spelling of it.
  const auto number = [](std::string_view text) { return Integer::parse(text.substr(text.find('w') + 1)); };
  return name.size() < 100 && number(name) && number(name) == number(arm.alias);
}

double probability_in(const YamlNode& node) {
  const std::optional<double> value = parse_quantity(node.text("a probability"));
  if (!value || *value > 1) node.reject("expected a probability from 0 to 1, or a percentage");
  return *value;
}

void read_branch(Traffic& traffic, const YamlDocument::Member& member, const Graph& graph, const Graph* whole,
                 const Source& source) {
  const std::vector<std::size_t> found = branches_named(member.name, graph, source);
  if (found.empty() && whole != nullptr && branches_named(member.name, *whole, source).empty()) {
    member.key.reject(
        fmt::format("the program has no branch '{}': `p4 cost --assumptions` lists them", member.name));
  }
  std::vector<std::pair<std::string, double>> arms;
  if (member.value.is_mapping()) {
    for (const auto& arm : member.value.members()) arms.emplace_back(arm.name, probability_in(arm.value));
  } else {
    arms.emplace_back("true", probability_in(member.value));
  }
  for (const std::size_t index : found) {
    try {
      set_branch(traffic.conditions, graph, graph.branches[index], arms);
    } catch (const Error& error) {
      member.value.reject(error.what());
    }
    traffic.stated[index] = true;
  }
}

}  // namespace

Traffic assumed_traffic(const Model& model) {
  const Graph& graph = model.graph();
  Traffic traffic{{std::vector<double>(graph.arms.size()), model.target().cache_miss},
                  std::vector<bool>(graph.branches.size())};
  for (const Graph::Branch& branch : graph.branches) set_branch(traffic.conditions, graph, branch, {});
  return traffic;
}

void set_branch(Conditions& conditions, const Graph& graph, const Graph::Branch& branch,
                const std::vector<std::pair<std::string, double>>& arms) {
  std::vector<std::size_t> open(branch.arm_count);
  std::iota(open.begin(), open.end(), branch.first_arm);
  std::erase_if(open, [&](std::size_t arm) { return graph.arms[arm].odds == Odds::never; });
  double left = 1;
  for (const auto& given : arms) {
    const auto named = std::ranges::stable_partition(
        open, [&](std::size_t arm) { return !is_named(graph.arms[arm], given.first); });
    if (named.empty()) {
      std::vector<std::string> names(open.size());
      std::ranges::transform(open, names.begin(), [&](std::size_t arm) { return graph.arms[arm].name; });
      reject("{} has no arm '{}' left to set: it has {}", branch.name, given.first, list_some(names, 12));
    }
    spread(conditions, graph, {named.begin(), named.end()}, given.second);
    open.erase(named.begin(), named.end());
    left -= given.second;
  }
  if (left < -1e-6 || (open.empty() && left > 1e-6))
    reject("the probabilities of {} add up to {:g}, not to 1", branch.name, 1 - left);
  spread(conditions, graph, open, std::max(left, 0.0));
}

std::vector<std::size_t> branches_named(std::string_view name, const Graph& graph, const Source& source) {
  const std::string wanted = squeezed(name);
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < graph.branches.size(); ++i) {
    const Graph::Branch& branch = graph.branches[i];
    const std::string own = squeezed(branch.name);
    const std::size_t colon = own.find(':');
    const bool by_name = colon == std::string::npos ? is_called(own, wanted)
                                                    : own == wanted || own.substr(colon + 1) == wanted;
    if (by_name || (branch.kind == Graph::Branch::Kind::choice && source.where(branch.at) == name))
      found.push_back(i);
  }
  return found;
}

void read_profile(Traffic& traffic, std::string_view text, std::string_view file, const Graph& graph,
                  const Graph* whole, const Source& source) {
  const YamlDocument document(text, file);
  if (document.root().is_null()) reject("{}: the profile is empty", file);
  for (const auto& member : document.root().members("a traffic profile")) {
    if (member.name == "cache_miss") {
      traffic.conditions.cache_miss = probability_in(member.value);
      traffic.cache_miss_stated = true;
    } else if (member.name == "frame_bytes") {
      traffic.frame_bytes = parse_quantity(member.value.text(member.name));
      if (traffic.frame_bytes.value_or(0) < 1) member.value.reject("frame_bytes must be a number of bytes");
    } else if (member.name == "branches") {
      for (const auto& branch : member.value.members("branches"))
        read_branch(traffic, branch, graph, whole, source);
    } else {
      member.key.reject("unknown key: expected cache_miss, frame_bytes or branches");
    }
  }
}

}  // namespace interlock::p4
