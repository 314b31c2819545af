#include "rules/rulebook.hpp"

#include <algorithm>

#include "base/plain_text.hpp"
#include "sfp/model.hpp"

namespace interlock::rules {
namespace {

constexpr InventoryWorld::View kAfterMove = {.after = true, .at_best = false};

// A rule may name a device, which need not exist yet.
void check_program(sfp::Program& program) {
  sfp::Site site;
  for (const sfp::Constraint& global : program.globals) {
    sfp::for_each_term(global.statement, [&](const sfp::Term& term) {
      if (term.is_path() && term.slot == sfp::kUnbound)
        site.devices.push_back({program.spelling(term.path[0])});
    });
    sfp::for_each_set(global.statement, [&](const sfp::Statement& /*owner*/, const sfp::Set& set) {
      if (set.source == sfp::Set::Source::objects)
        program.reject(set.place, "expected `devices`, `links` or `neighbors`");
    });
  }
  const sfp::Model checked(program, &site);
}

}  // namespace

std::vector<Path> rule_files(const Path& workspace) {
  std::vector<Path> files;
  if (!std::filesystem::exists(workspace / "rules")) return files;
  for (const auto& entry : std::filesystem::directory_iterator(workspace / "rules")) {
    const std::string name = lower_case(entry.path().filename().string());
    if (name.ends_with(".sfp") && !name.starts_with('.')) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Rulebook::Rulebook(std::unique_ptr<sfp::Program> program, const network::Inventory& inventory)
    : program_(std::move(program)),
      committed_(inventory),
      world_(*program_, inventory),
      grounder_(*program_, world_, world_.formula()),
      rules_(rules_of(*program_, grounder_.topological_attributes())) {
  check_program(*program_);
}

// Adds the members to the tallies, or takes them away. They go by the committed state or else by the move's
// end.
void Rulebook::tally(const sfp::Set& set, std::span<const Object> members, int sign, Tallies& tallies) {
  for (const auto& [key, group] : grounder_.groups(set, members)) {
    sfp::Tally& tally = tallies[key];
    for (const sfp::Clause::Member& member : group) {
      tally.members += world_.holds(member.belongs, kAfterMove) ? sign : 0;
      tally.counted += world_.holds(member.counted, kAfterMove) ? sign : 0;
    }
  }
}

// Narrows each local set to the members near the staged records. False if the move cannot matter to the rule.
bool Rulebook::take_samples(Rule& rule) {
  world_.samples.clear();
  for (Rule::LocalSet& local : rule.local_sets) {
    const sfp::Set& set = *local.set;
    InventoryWorld::Sample sample = {world_.near(set, world_.moved(), local.hops)};
    if (sample.members.empty() && !rule.statement->sets.empty() && &set == rule.statement->sets.data())
      return false;
    if (local.counted) {
      sample.members = world_.near(set, world_.touched(), local.hops);
      world_.committed_only = true;
      if (!local.tallies) tally(set, world_.members(set), 1, local.tallies.emplace());
      tally(set, sample.members, 1, sample.tallied);
      world_.committed_only = false;
      sample.all = &*local.tallies;
    }
    world_.samples.emplace(&set, std::move(sample));
  }
  return true;
}

Patch Rulebook::patch_signals(const Rule& rule) {
  Patch patch;
  for (const Object object : world_.touched()) {
    const std::size_t position = world_.position(object);
    if (position == InventoryWorld::kNowhere) continue;
    if (world_.is_link(object)) {
      patch.emplace_back(rule.topology->link_signal(position), grounder_.link_signal(object));
      continue;
    }
    for (std::size_t signal = sfp::Topology::kPerDevice * position;
         const sfp::Node node : grounder_.device_signals(*rule.statement, object)) {
      patch.emplace_back(signal++, node);
    }
  }
  return patch;
}

std::optional<std::string> Rulebook::judge_signals(Rule& rule) {
  if (const auto wiring = world_.wiring(); !rule.topology || &rule.topology->wiring() != wiring.get()) {
    world_.committed_only = true;
    grounder_.for_each_clause(*rule.statement, [&](const sfp::Clause& clause) {
      rule.topology = clause.topology;
      rule.signals.clear();
      for (const sfp::Node input : clause.inputs) rule.signals.push_back(input == sfp::kTrue ? 1 : 0);
    });
    world_.committed_only = false;
  }
  return find_breach(world_, *rule.topology, rule.signals, patch_signals(rule), true);
}

std::optional<std::string> Rulebook::judge_clauses(const Rule& rule) {
  std::optional<std::string> breach;
  grounder_.for_each_clause(*rule.statement, [&](const sfp::Clause& clause) {
    if (!breach) breach = find_breach(*program_, world_, clause, true);
  });
  return breach;
}

std::optional<std::string> Rulebook::judge(Rule& rule) {
  constexpr std::int64_t kFewMembers = 2000;
  if (!world_.moves_any(rule.attributes) || !take_samples(rule)) return std::nullopt;
  if (rule.has_local_signals) return judge_signals(rule);
  std::optional<std::string> breach = judge_clauses(rule);
  if (!breach || rule.statement->form != sfp::Statement::Form::count || rule.local_sets.empty())
    return breach;

  // The witnesses are worth a look at every member, unless there are very many.
  std::int64_t members = 0;
  for (const auto& group : *rule.local_sets.back().tallies) members += group.second.members;
  if (members > kFewMembers) return breach;
  world_.samples.clear();
  return judge_clauses(rule).value_or(*breach);
}

std::optional<std::string> Rulebook::judge(const network::Draft& before, const network::Draft& after,
                                           std::span<const network::Doubt> doubts) {
  world_.stage(before, after, doubts);
  if (world_.moved().empty()) return std::nullopt;
  for (Rule& rule : rules_) {
    const std::optional<std::string> witnesses = judge(rule);
    if (!witnesses) continue;
    return fmt::format("rule {}{}({}): {}", program_->spelling(rule.name),
                       rule.name == sfp::kNoName ? "" : " ", program_->position(rule.statement->place),
                       *witnesses);
  }
  return std::nullopt;
}

bool Rulebook::prepare(const network::Draft& before, const network::Draft& after) {
  // Staging a larger move again for each part would cost more than the reading does.
  constexpr std::size_t kLargestMove = 10'000;
  const auto lacks_tallies = [](const Rule& rule) {
    return std::ranges::any_of(rule.local_sets,
                               [](const Rule::LocalSet& local) { return local.counted && !local.tallies; });
  };
  const auto lacks_links = [&](const Rule& rule) { return rule.reads_all_links && !world_.has_read_links(); };
  if (after.writes(Subject::device).size() + after.writes(Subject::link).size() > kLargestMove ||
      (std::ranges::none_of(rules_, lacks_tallies) && std::ranges::none_of(rules_, lacks_links)))
    return true;
  world_.stage(before, after, {});
  return std::ranges::none_of(rules_, [&](Rule& rule) {
    if (!world_.moves_any(rule.attributes)) return false;
    if (lacks_links(rule) && !world_.read_some_links(grounder_.topological_attributes())) return true;
    return lacks_tallies(rule) && take_samples(rule) && !lacks_tallies(rule);
  });
}

void Rulebook::update(Rule& rule) {
  for (Rule::LocalSet& local : rule.local_sets) {
    if (!local.tallies) continue;
    const std::vector<Object> members = world_.near(*local.set, world_.moved(), local.hops);
    world_.committed_only = true;
    tally(*local.set, members, -1, *local.tallies);
    world_.committed_only = false;
    tally(*local.set, members, 1, *local.tallies);
  }
  if (!rule.topology) return;
  // A share of capacity is of the capacity to the targets, which a `where` may now choose differently.
  const bool retargeted =
      rule.statement->form == sfp::Statement::Form::capacity && !rule.statement->sets[1].where.empty();
  if (world_.restructures() || retargeted || &rule.topology->wiring() != world_.wiring().get())
    return rule.topology.reset();
  for (const auto& [signal, node] : patch_signals(rule))
    rule.signals[signal] = world_.holds(node, kAfterMove) ? 1 : 0;
}

void Rulebook::will_commit(const network::Draft& writes) {
  world_.stage(committed_, writes, {});
  for (Rule& rule : rules_) {
    if (world_.moves_any(rule.attributes)) update(rule);
  }
  world_.note_commit(writes);
}

Rulebook::Finding Rulebook::check(const Rule& rule) {
  constexpr std::size_t kMostBreaches = 100;
  const sfp::Place place = rule.statement->place;
  Finding finding = {program_->spelling(rule.name), program_->position(place), program_->excerpt(place)};
  std::unordered_map<sfp::Name, bool> read;
  std::unordered_map<const sfp::Term*, Value> ambiguities;
  world_.attributes_read = &read;
  grounder_.ambiguities = &ambiguities;
  grounder_.for_each_clause(*rule.statement, [&](const sfp::Clause& clause) {
    if (clause.implied) return;
    std::optional<std::string> breach = find_breach(*program_, world_, clause, false);
    if (breach && ++finding.breach_count <= kMostBreaches) finding.breaches.push_back(*std::move(breach));
  });
  world_.attributes_read = nullptr;
  grounder_.ambiguities = nullptr;
  std::ranges::sort(finding.breaches);

  sfp::for_each_set(*rule.statement, [&](const sfp::Statement& /*owner*/, const sfp::Set& set) {
    if (!set.anchor && world_.members(set).empty())
      finding.warnings.push_back(program_->excerpt(set.place) + " matches nothing");
  });
  sfp::for_each_term(*rule.statement, [&](const sfp::Term& term) {
    if (const auto met = ambiguities.find(&term); met != ambiguities.end()) {
      finding.warnings.push_back(
          fmt::format(R"({0} is compared with {1} as a number; to compare versions, write "{1}")",
                      program_->values.json(met->second), program_->excerpt(term.place)));
    }
    for (const sfp::Name name : term.path) {
      const auto found = read.find(name);
      if (found == read.end() || std::exchange(found->second, true)) continue;
      finding.warnings.push_back(
          fmt::format("`{}` is found nowhere that the rule looks", program_->spelling(name)));
    }
  });
  return finding;
}

std::vector<Rulebook::Finding> Rulebook::check() {
  world_.stage(committed_, committed_, {});
  std::vector<Finding> findings;
  findings.reserve(rules_.size());
  for (const Rule& rule : rules_) findings.push_back(check(rule));
  return findings;
}

}  // namespace interlock::rules
