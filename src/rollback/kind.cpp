#include "rollback/kind.hpp"

#include <algorithm>
#include <array>

namespace interlock::rollback {
namespace {

constexpr std::array<std::string_view, 10> kNames = {"edit",      "observe",     "test",    "push",
                                                     "drain",     "undrain",     "prepare", "unprepare",
                                                     "undo-with", "irreversible"};

}  // namespace

std::string_view name_of(Kind kind) { return kNames.at(static_cast<std::size_t>(kind)); }

std::optional<Kind> kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kNames, name);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<Kind>(found - kNames.begin()));
}

}  // namespace interlock::rollback
