#pragma once

#include <optional>
#include <random>
#include <vector>

#include "planner/estimate.hpp"

namespace interlock::planner {

// A state to aim for. Knowing where things will end up spares detours, and choices that cannot be taken back.
struct Target {
  std::vector<Fact> state;
  std::vector<Move> favoured;  // In order: moves whose use leaves enough for the others.
  bool sound = false;          // It meets every requirement. Otherwise it is only a guess.
};

// By fact: whether it may hold at the end, going by what is within reach and by requirements on its variable
// alone.
std::vector<bool> possible_endings(const Monitor& monitor, Estimate& estimate);

// Looks for a sound target near `start`, by making false requirements true one at a time.
Target settle(Monitor& monitor, const std::vector<bool>& endings, Target start, std::size_t changes,
              std::mt19937* noise);

// By fact: the fewest moves of its variable that lead from it to the target. kNone if none do.
std::vector<std::uint32_t> distances_to(const Monitor& monitor, const Target& target);

}  // namespace interlock::planner
