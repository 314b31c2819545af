#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"
#include "lock/claim.hpp"
#include "lock/scope_set.hpp"
#include "region/name_index.hpp"

namespace interlock::lock {

struct Task;

// Numbers requests, and scopes, in the order that they were made.
using Serial = std::uint64_t;

// The claims of one kind on a scope: by mode, then by the request that made them.
class Roster {
 public:
  struct Entry {
    Task* task = nullptr;
    Time since;
  };
  using Entries = std::map<Serial, Entry>;

  Entries& operator[](Mode mode) { return by_mode_[static_cast<std::size_t>(mode)]; }
  const Entries& operator[](Mode mode) const { return by_mode_[static_cast<std::size_t>(mode)]; }

 private:
  std::array<Entries, 2> by_mode_;
};

// A region that is held or waited for: the paper's network object. All claims that spell it alike share it.
struct Scope {
  region::Region region;
  std::vector<std::string> excluded;  // Surrendered names, sorted.
  Serial serial = 0;
  std::shared_ptr<Cohort> cohort;

  // Those that it shares a device or a listed name with. It is among them unless it is empty.
  ScopeSet neighbours;

  Roster holders;
  Roster waiters;
  Roster guards;  // The waiters that others may not simply pass.

  std::vector<region::NameId> devices;
  std::vector<const std::string*> absent;  // Listed names that were no device when `devices` was found.
  std::size_t users = 0;
  Serial mark = 0;  // Scratch, for visiting each scope once.

  bool contains(std::string_view name) const;

  // Whether it is sure to contain every name of `inner`.
  bool includes(const Scope& inner) const;

  std::string label() const;
};

struct BySerial {
  bool operator()(const Scope* a, const Scope* b) const { return a->serial < b->serial; }
};

}  // namespace interlock::lock
