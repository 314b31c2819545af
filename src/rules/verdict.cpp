#include "rules/verdict.hpp"

#include <algorithm>

namespace interlock::rules {
namespace {

using sfp::Node;
using sfp::Topology;
using View = InventoryWorld::View;

constexpr View kWorstAfter = {.after = true, .at_best = false};
constexpr View kBestAfter = {.after = true, .at_best = true};
constexpr View kBestBefore = {.after = false, .at_best = true};
constexpr std::size_t kWitnesses = 10;

bool may_lose(const InventoryWorld& world, Node node) {
  return world.reads_move(node) && world.holds(node, kBestBefore) && !world.holds(node, kWorstAfter);
}

bool surely_gains(const InventoryWorld& world, Node node) {
  return world.holds(node, kWorstAfter) && !world.holds(node, kBestBefore);
}

std::vector<Topology::Shortfall> shortfalls(const InventoryWorld& world, const Topology& topology,
                                            Topology::Signals signals, const Patch& patch, View view) {
  for (const auto& [signal, node] : patch) signals[signal] = world.holds(node, view) ? 1 : 0;
  return topology.shortfalls(signals);
}

// The count at its worst, and the members that make it so, those of the move first.
std::string describe_count(const InventoryWorld& world, const sfp::Clause& clause) {
  sfp::Tally tally = clause.others;
  std::vector<Object> witnesses;
  for (const sfp::Clause::Member& member : clause.members) {
    if (!world.holds(member.belongs, kBestAfter) && !world.is_moved(member.object)) continue;
    const bool counts = world.holds(member.counted, clause.upper ? kBestAfter : kWorstAfter);
    tally.members += world.holds(member.belongs, kBestAfter) ? 1 : 0;
    tally.counted += counts ? 1 : 0;
    if (counts == clause.upper) witnesses.push_back(member.object);
  }
  std::ranges::sort(witnesses, {}, [&](Object each) {
    return std::pair(!world.is_moved(each), std::string_view(world.name(each)));
  });
  std::vector<std::string_view> names;
  names.reserve(witnesses.size());
  for (const Object each : witnesses) names.emplace_back(world.name(each));
  return fmt::format("the count is {} of {}{}{}", tally.counted, tally.members,
                     names.empty() ? "" : (clause.upper ? ", with " : ", without "),
                     list_some(names, kWitnesses));
}

std::string describe_clause(const sfp::Program& program, const InventoryWorld& world,
                            const sfp::Clause& clause) {
  if (clause.statement->form == sfp::Statement::Form::count) {
    if (clause.group == Value::undefined) return describe_count(world, clause);
    const std::string& group = sfp::is_object(clause.group) ? world.name(sfp::object_of(clause.group))
                                                            : program.values.text(clause.group);
    return fmt::format("in group {:.80} {}", group, describe_count(world, clause));
  }
  if (clause.statement->form == sfp::Statement::Form::negation &&
      clause.statement->parts[0].form == sfp::Statement::Form::count)
    return fmt::format("{} holds in every group", program.excerpt(clause.statement->parts[0].place));
  std::vector<std::string_view> moved;
  for (const Object each : clause.subjects.empty() ? std::span(world.moved()) : std::span<const Object>())
    moved.emplace_back(world.name(each));
  return fmt::format("{} is false{}{}", program.excerpt(clause.statement->place),
                     moved.empty() ? "" : " after the change to ", list_some(moved, kWitnesses));
}

}  // namespace

std::optional<std::string> find_breach(const InventoryWorld& world, const Topology& topology,
                                       const Topology::Signals& base, const Patch& patch, bool worse_only) {
  if (worse_only &&
      std::ranges::none_of(patch, [&](const auto& entry) { return may_lose(world, entry.second); }))
    return std::nullopt;
  std::vector<Topology::Shortfall> lacking = shortfalls(world, topology, base, patch, kWorstAfter);
  if (worse_only && !lacking.empty())
    topology.keep_worse(lacking, shortfalls(world, topology, base, patch, kBestBefore));
  if (lacking.empty()) return std::nullopt;

  std::vector<std::string> witnesses;
  for (const auto& [device, has] : lacking) {
    std::string& witness = witnesses.emplace_back(world.name(topology.wiring().devices[device]));
    if (topology.demand() == Topology::Demand::paths)
      witness += fmt::format(" ({})", count_of(static_cast<std::size_t>(has), "path"));
    if (topology.demand() == Topology::Demand::capacity) witness += fmt::format(" ({:.3g}%)", has);
  }
  std::ranges::sort(witnesses);
  return fmt::format("{}: {}", topology.demand() < Topology::Demand::paths ? "cut off" : "short",
                     list_some(witnesses, kWitnesses));
}

std::optional<std::string> find_breach(const sfp::Program& program, const InventoryWorld& world,
                                       const sfp::Clause& clause, bool worse_only) {
  if (world.holds(clause.excuse, kWorstAfter)) return std::nullopt;
  if (may_lose(world, clause.excuse)) worse_only = false;
  std::optional<std::string> witnesses;
  if (clause.topology) {
    Patch patch;
    for (const Node input : clause.inputs) patch.emplace_back(patch.size(), input);
    witnesses = find_breach(world, *clause.topology, Topology::Signals(patch.size()), patch, worse_only);
  } else {
    const auto how_many = [&](bool (*test)(const InventoryWorld&, Node)) {
      return std::ranges::count_if(clause.inputs, [&](Node input) { return test(world, input); });
    };
    if (how_many([](const InventoryWorld& in, Node input) { return in.holds(input, kWorstAfter); }) >=
        clause.need)
      return std::nullopt;
    if (worse_only && how_many(may_lose) <= how_many(surely_gains)) return std::nullopt;
    witnesses = describe_clause(program, world, clause);
  }
  if (!witnesses || clause.subjects.empty()) return witnesses;
  std::vector<std::string_view> subjects;
  subjects.reserve(clause.subjects.size());
  for (const Object each : clause.subjects) subjects.emplace_back(world.name(each));
  return fmt::format("for {}, {}", fmt::join(subjects, " and "), *witnesses);
}

}  // namespace interlock::rules
