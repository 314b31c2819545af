#include "lock/scope_graph.hpp"

#include <algorithm>

#include "region/resource.hpp"

namespace interlock::lock {
namespace {

// A list with more absent names than this, as an import's is, is searched instead of being indexed.
constexpr std::size_t kMaxIndexedNames = 256;

// True if `other` has one of the list's absent names; may also be true for another name that they share.
bool shares_absent_name(const Scope& list, const Scope& other) {
  const std::vector<std::string>* names = other.region.spelt_names();
  if (names != nullptr && names->size() < list.absent.size()) {
    return std::ranges::any_of(*names,
                               [&](const auto& name) { return list.contains(name) && other.contains(name); });
  }
  const auto in_other = [&](const std::string* name) { return other.contains(*name); };
  if (other.region.is_list()) return std::ranges::any_of(list.absent, in_other);
  // No pattern covers a resource, and those lie together in the sorted list.
  const auto resources = std::ranges::equal_range(
      list.absent, int{region::kResourceMark}, {},
      [](const std::string* name) -> int { return static_cast<unsigned char>((*name)[0]); });
  return std::any_of(list.absent.begin(), resources.begin(), in_other) ||
         std::any_of(resources.end(), list.absent.end(), in_other);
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
  if (scope.serial % Cohort::kSize == 0)
    last_cohort_ = std::make_shared<Cohort>(Cohort{last_cohort_->number + 1});
  scope.cohort = last_cohort_;
  scope.cohort->scopes[scope.serial % Cohort::kSize] = &scope;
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
    for (Scope* pattern : patterns_) {
      if (pattern->contains(devices_.name(id))) outdated.insert(pattern);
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

void ScopeGraph::meet(Scope& scope, Scope& other) const {
  if (std::exchange(other.mark, last_mark_) == last_mark_) return;
  scope.neighbours.insert(other);
  other.neighbours.insert(scope);
}

ScopeGraph::ByName& ScopeGraph::index_for(std::string_view absent_name) {
  return region::is_resource(absent_name) ? by_resource_ : by_absent_name_;
}

void ScopeGraph::meet_over_absent_names(Scope& scope) {
  if (const std::vector<std::string>* names = scope.region.spelt_names()) {
    for (const std::string& name : *names) {
      const ByName& index = index_for(name);
      if (index.empty()) continue;
      for (auto [entry, end] = index.equal_range(name); entry != end && scope.contains(name); ++entry) {
        meet(scope, *entry->second);
      }
    }
  } else {
    for (const auto& [name, list] : by_absent_name_) {
      if (scope.contains(name)) meet(scope, *list);
    }
  }
  for (Scope* list : long_lists_) {
    if (shares_absent_name(*list, scope)) meet(scope, *list);
  }
  if (std::ranges::all_of(scope.absent, [](const std::string* name) { return region::is_resource(*name); }))
    return;
  for (Scope* pattern : patterns_) {
    if (shares_absent_name(scope, *pattern)) meet(scope, *pattern);
  }
}

void ScopeGraph::link(Scope& scope) {
  find_devices(scope);
  ++last_mark_;
  meet_over_absent_names(scope);
  for (const region::NameId id : scope.devices) {
    if (id >= by_device_.size()) by_device_.resize(id + 1);
    for (Scope* other : by_device_[id]) meet(scope, *other);
    by_device_[id].push_back(&scope);
  }
  if (!scope.devices.empty() || !scope.absent.empty()) scope.neighbours.insert(scope);

  if (!scope.region.is_list()) {
    patterns_.insert(&scope);
  } else if (scope.absent.size() > kMaxIndexedNames) {
    long_lists_.insert(&scope);
  } else {
    for (const std::string* name : scope.absent) index_for(*name).emplace(*name, &scope);
  }
}

void ScopeGraph::unlink(Scope& scope) {
  for (const region::NameId id : std::exchange(scope.devices, {})) {
    std::vector<Scope*>& covering = by_device_[id];
    *std::find(covering.rbegin(), covering.rend(), &scope) = covering.back();
    covering.pop_back();
  }
  for (Scope* other : std::exchange(scope.neighbours, {})) {
    if (other != &scope) other->neighbours.erase(scope);
  }
  patterns_.erase(&scope);
  if (long_lists_.erase(&scope) == 0) {
    for (const std::string* name : scope.absent) {
      const auto [first, last] = index_for(*name).equal_range(*name);
      index_for(*name).erase(
          std::find_if(first, last, [&](const auto& entry) { return entry.second == &scope; }));
    }
  }
  scope.absent.clear();
}

}  // namespace interlock::lock
