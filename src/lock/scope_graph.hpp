#pragma once

#include <map>
#include <memory>
#include <set>
#include <unordered_map>
#include <vector>

#include "lock/scope.hpp"

namespace interlock::lock {

// The scopes in use, and which of them overlap. Overlap is worked out once, when a scope first appears, so
// scheduling never looks at a name.
class ScopeGraph {
 public:
  explicit ScopeGraph(const region::NameIndex& devices) : devices_(devices), revision_(devices.revision()) {}

  // A scope lives until each acquisition has been released.
  Scope& acquire(const region::Region& region);
  Scope& acquire_without(const Scope& scope, const std::vector<std::string>& names);
  void release(Scope& scope);

  // Catches up with the index of devices. False if no overlap can have changed.
  bool refresh();

  const std::map<Serial, Scope>& scopes() const { return scopes_; }

 private:
  struct Hash {
    std::size_t operator()(const region::Region& region) const { return region.hash(); }
  };

  using ByName = std::unordered_multimap<std::string_view, Scope*>;

  ByName& index_for(std::string_view absent_name);
  Scope& create(const region::Region& region, std::vector<std::string> excluded);
  std::set<Scope*, BySerial> outdated();
  void find_devices(Scope& scope) const;
  void meet(Scope& scope, Scope& other) const;
  void meet_over_absent_names(Scope& scope);
  void link(Scope& scope);
  void unlink(Scope& scope);

  const region::NameIndex& devices_;
  std::uint64_t revision_;
  std::map<Serial, Scope> scopes_;
  std::unordered_map<region::Region, Scope*, Hash> by_region_;
  std::vector<std::vector<Scope*>> by_device_;
  ByName by_absent_name_;
  ByName by_resource_;                     // Apart, since patterns need not look at them.
  std::set<Scope*, BySerial> long_lists_;  // Those with too many absent names to index.
  std::set<Scope*, BySerial> patterns_;
  Serial last_serial_ = 0;
  std::shared_ptr<Cohort> last_cohort_ = std::make_shared<Cohort>();
  Serial last_mark_ = 0;
};

}  // namespace interlock::lock
