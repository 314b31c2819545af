#include "lock/scope.hpp"

#include <algorithm>

namespace interlock::lock {

bool Scope::contains(std::string_view name) const {
  return region.contains(name) && !std::binary_search(excluded.begin(), excluded.end(), name);
}

bool Scope::includes(const Scope& inner) const {
  return std::ranges::none_of(excluded, [&](const std::string& name) { return inner.contains(name); }) &&
         region::includes(region, inner.region);
}

std::string Scope::label() const {
  return excluded.empty() ? region.label()
                          : region.label() + " except " + region::Region::from_names(excluded).label();
}

}  // namespace interlock::lock
