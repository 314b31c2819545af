#include "lock/scope_set.hpp"

#include <algorithm>

#include "lock/scope.hpp"

namespace interlock::lock {
namespace {

std::uint64_t bit_of(const Scope& scope) { return std::uint64_t{1} << scope.serial % Cohort::kSize; }

}  // namespace

// Scopes mostly come newest last, and go oldest first.
std::vector<ScopeSet::Run>::const_iterator ScopeSet::place_of(const Scope& scope) const {
  if (runs_.empty() || runs_.front().cohort == scope.cohort.get()) return runs_.begin();
  if (runs_.back().cohort == scope.cohort.get()) return runs_.end() - 1;
  if (runs_.back().cohort->number < scope.cohort->number) return runs_.end();
  return std::ranges::lower_bound(runs_, scope.cohort->number, {},
                                  [](const Run& run) { return run.cohort->number; });
}

bool ScopeSet::contains(const Scope& scope) const {
  const auto run = place_of(scope);
  return run != runs_.end() && run->cohort == scope.cohort.get() && (run->members & bit_of(scope)) != 0;
}

void ScopeSet::insert(const Scope& scope) {
  auto run = place_of(scope);
  if (run == runs_.end() || run->cohort != scope.cohort.get())
    run = runs_.insert(run, {scope.cohort.get(), 0});
  runs_[run - runs_.begin()].members |= bit_of(scope);
}

void ScopeSet::erase(const Scope& scope) {
  const auto run = place_of(scope);
  std::uint64_t& members = runs_[run - runs_.begin()].members;
  members &= ~bit_of(scope);
  if (members == 0) runs_.erase(run);
}

}  // namespace interlock::lock
