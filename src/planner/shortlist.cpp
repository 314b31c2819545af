#include "planner/shortlist.hpp"

#include <algorithm>

namespace interlock::planner {
namespace {

constexpr std::size_t kMostTies = 8;
constexpr std::size_t kMostKinds = 6;

std::size_t mixed(std::size_t digest, std::size_t more) { return (digest ^ more) * 0x100000001B3 + 1; }

std::size_t digest_of(Value value) {
  return sfp::is_object(value) ? sfp::kObjectBit : static_cast<std::size_t>(value);
}

}  // namespace

Shortlist::Shortlist(const sfp::Model& model, const ModelWorld& world, std::size_t width)
    : model_(model),
      world_(world),
      width_(width),
      ties_(model.objects().size()),
      referrers_(ties_.size()),
      goals_(ties_.size()) {
  for (const sfp::Constraint& goal : model.program().goals) tie_goal(goal.statement);
  for (Object object = 1; object < ties_.size(); ++object) {
    for (const sfp::Model::Slot& slot : model.objects()[object].slots) {
      if (!sfp::is_object(slot.value)) continue;
      const Object other = sfp::object_of(slot.value);
      ties_[object].push_back(other);
      if (ties_[other].size() < kMostTies) ties_[other].push_back(object);
      if (world.may_change(world.cell(object, slot.name))) ++referrers_[other];
    }
  }
}

void Shortlist::tie_goal(const sfp::Statement& statement) {
  for (const sfp::Statement& part : statement.parts) tie_goal(part);
  std::vector<Object> named;
  for (const sfp::Term& term : statement.terms) {
    if (!term.is_path() || term.slot != sfp::kUnbound) continue;
    const Value first = model_.get(sfp::Model::kTop, term.path[0]);
    if (!sfp::is_object(first)) continue;
    std::size_t& digest = goals_[named.emplace_back(sfp::object_of(first))];
    digest |= std::size_t{1} << mixed(term.path.size() > 1 ? term.path[1] : 0,
                                      digest_of(statement.terms.back().literal)) %
                                    61;
  }
  for (std::size_t other = 1; other < named.size(); ++other) {
    ties_[named[0]].push_back(named[other]);
    if (ties_[named[other]].size() < kMostTies) ties_[named[other]].push_back(named[0]);
  }
}

// Those that least refers to come first, as they are the likeliest to have room.
const std::vector<std::vector<Object>>& Shortlist::kinds(Name type) {
  const auto [entry, fresh] = kinds_.try_emplace(type);
  if (!fresh) return entry->second;
  std::map<std::pair<std::size_t, std::size_t>, std::vector<Object>> by_look;
  for (const Object object : model_.instances(type)) {
    std::size_t look = goals_[object];
    for (const sfp::Model::Slot& slot : model_.objects()[object].slots) {
      if (world_.may_change(world_.cell(object, slot.name))) look = mixed(look, digest_of(slot.value));
    }
    by_look[{referrers_[object], look}].push_back(object);
  }
  for (auto& kind : by_look) {
    if (entry->second.size() < kMostKinds) entry->second.emplace_back();
    std::ranges::copy(kind.second, std::back_inserter(entry->second.back()));
  }
  return entry->second;
}

std::vector<Object> Shortlist::choose(Object key, Name type) {
  std::vector<Object> chosen;
  std::ranges::copy_if(ties_[key], std::back_inserter(chosen),
                       [&](Object tied) { return std::ranges::binary_search(model_.instances(type), tied); });
  // Keys of one class are spread evenly over each kind, however they are declared.
  const sfp::Frame* frame = model_.objects()[key].frame;
  const std::span<const Object> peers =
      model_.instances(frame->name != sfp::kNoName ? frame->name : frame->base->name);
  const std::size_t rank = std::ranges::lower_bound(peers, key) - peers.begin();
  for (const std::vector<Object>& kind : kinds(type)) {
    chosen.push_back(kind[0]);
    for (std::size_t turn = 0; turn < width_; ++turn)
      chosen.push_back(kind[(rank + turn * turn) % kind.size()]);
  }
  std::ranges::sort(chosen);
  chosen.erase(std::unique(chosen.begin(), chosen.end()), chosen.end());
  return chosen;
}

}  // namespace interlock::planner
