#include "device/job.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

namespace interlock::device {
namespace {

constexpr std::array<std::string_view, 5> kOutcomeNames = {"not-attempted", "unchanged", "changed", "failed",
                                                           "unknown"};

}  // namespace

std::string_view name_of(Outcome outcome) { return kOutcomeNames.at(static_cast<std::size_t>(outcome)); }

Outcome outcome_named(std::string_view name) {
  const auto* found = std::ranges::find(kOutcomeNames, name);
  if (found == kOutcomeNames.end()) reject("there is no outcome named {}", name);
  return static_cast<Outcome>(found - kOutcomeNames.begin());
}

}  // namespace interlock::device
