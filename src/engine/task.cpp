#include "engine/task.hpp"

#include <algorithm>
#include <array>

namespace interlock::engine {

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, 7> kNames = {"waiting", "running",     "held",    "committed",
                                                      "aborted", "rolled-back", "released"};
  return kNames.at(static_cast<std::size_t>(state));
}

bool Task::covers(std::string_view device, Mode mode) const {
  const auto fits = [&](const lock::Claim& claim) {
    return claim.mode >= mode && claim.region.contains(device);
  };
  return std::any_of(log.lockings().rbegin(), log.lockings().rend(), [&](const Locking& locking) {
    return locking.granted && std::ranges::any_of(locking.claims, fits);
  });
}

}  // namespace interlock::engine
