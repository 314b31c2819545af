#include "lock/scope_graph.hpp"

#include <algorithm>

namespace interlock::lock {
namespace {

// True if `other` has one of the list's absent names; may also be true for another name that they share.
bool shares_absent_name(const Scope& list, const Scope& other) {
  const std::vector<std::string>* names = other.region.spelt_names();
  if (names != nullptr && names->size() < list.absent.size()) {
    return std::ranges::any_of(*names,
                               [&](const auto& name) { return list.contains(name) && other.contains(name); });
  }
  return std::ranges::any_of(list.absent, [&](const std::string* name) { return other.contains(*name); });
}

}  // namespace

Scope& ScopeGraph::acquire(const region::Region& region) {
  Scope*& known = by_region_[region];
  if (known == nullptr) return *(known = &create(region, {}));
  ++known->users;
  return *known;
}

Scope& ScopeGraph::acquire_without(const Scope& scope, const std::vector<std::string>& names) {
  std::vector<std::string> excluded = scope.excluded;
  std::ranges::copy_if(names, std::back_inserter(excluded),
                       [&](const auto& name) { return scope.contains(name); });
  std::ranges::sort(excluded);
  return create(scope.region, std::move(excluded));
}

Scope& ScopeGraph::create(const region::Region& region, std::vector<std::string> excluded) {
  Scope& scope = scopes_.try_emplace(scopes_.end(), ++last_serial_)->second;
  scope.region = region;
  scope.excluded = std::move(excluded);
  scope.serial = last_serial_;
  scope.users = 1;
  link(scope);
  return scope;
}

void ScopeGraph::release(Scope& scope) {
  if (--scope.users > 0) return;
  unlink(scope);
  if (scope.excluded.empty()) by_region_.erase(scope.region);
  scopes_.erase(Serial{scope.serial});
}

bool ScopeGraph::refresh() {
  const std::set<Scope*, BySerial> scopes = outdated();
  revision_ = devices_.revision();
  for (Scope* scope : scopes) unlink(*scope);
  for (Scope* scope : scopes) link(*scope);
  return !scopes.empty();
}

// A list needs no second look when one of its absent names appears: it goes on being compared by that name.
std::set<Scope*, BySerial> ScopeGraph::outdated() {
  std::set<Scope*, BySerial> outdated;
  const auto changes = devices_.changes_since(revision_);
  if (!changes) {
    for (auto& [serial, scope] : scopes_) {
      if (!scope.region.is_list() || !scope.devices.empty()) outdated.insert(&scope);
    }
    return outdated;
  }
  for (const region::NameId id : *changes) {
    if (id < by_device_.size()) outdated.insert(by_device_[id].begin(), by_device_[id].end());
    if (!devices_.in_use(id)) continue;
    for (auto& [serial, scope] : scopes_) {
      if (!scope.region.is_list() && scope.contains(devices_.name(id))) outdated.insert(&scope);
    }
  }
  return outdated;
}

void ScopeGraph::find_devices(Scope& scope) const {
  const auto excluded = [&](const std::string& name) {
    return std::ranges::binary_search(scope.excluded, name);
  };
  if (!scope.region.is_list()) {
    scope.devices = devices_.match_unordered(scope.region);
    if (!scope.excluded.empty())
      std::erase_if(scope.devices, [&](auto id) { return excluded(devices_.name(id)); });
  }
  for (const std::string& name : scope.region.names()) {
    if (excluded(name)) continue;
    const auto id = devices_.find(name);
    id ? scope.devices.push_back(*id) : scope.absent.push_back(&name);
  }
}

void ScopeGraph::link(Scope& scope) {
  find_devices(scope);
  if (scope.devices.empty() && scope.absent.empty() && with_absent_.empty()) return;
  scope.mark = ++last_mark_;
  const auto meet = [&](Scope& other) {
    if (std::exchange(other.mark, last_mark_) != last_mark_) scope.neighbours.push_back(&other);
  };
  for (const region::NameId id : scope.devices) {
    if (id >= by_device_.size()) by_device_.resize(id + 1);
    for (Scope* other : by_device_[id]) meet(*other);
    by_device_[id].push_back(&scope);
  }
  for (Scope* list : with_absent_) {
    if (shares_absent_name(*list, scope)) meet(*list);
  }
  if (!scope.absent.empty()) {
    for (auto& [serial, other] : scopes_) {
      if (other.mark != last_mark_ && shares_absent_name(scope, other)) meet(other);
    }
    with_absent_.insert(&scope);
  }
  // During a refresh, some may have met this scope by name already.
  for (Scope* other : scope.neighbours) {
    const auto place = std::ranges::lower_bound(other->neighbours, &scope, BySerial());
    if (place == other->neighbours.end() || *place != &scope) other->neighbours.insert(place, &scope);
  }
  if (!scope.devices.empty() || !scope.absent.empty()) scope.neighbours.push_back(&scope);
  std::ranges::sort(scope.neighbours, BySerial());
  scope.neighbours.erase(std::unique(scope.neighbours.begin(), scope.neighbours.end()),
                         scope.neighbours.end());
}

void ScopeGraph::unlink(Scope& scope) {
  for (const region::NameId id : std::exchange(scope.devices, {})) {
    std::vector<Scope*>& covering = by_device_[id];
    *std::find(covering.rbegin(), covering.rend(), &scope) = covering.back();
    covering.pop_back();
  }
  for (Scope* other : std::exchange(scope.neighbours, {})) {
    if (other != &scope)
      other->neighbours.erase(std::ranges::lower_bound(other->neighbours, &scope, BySerial()));
  }
  scope.absent.clear();
  with_absent_.erase(&scope);
}

}  // namespace interlock::lock
