#pragma once

#include <fmt/core.h>

#include <array>
#include <random>
#include <string>

namespace interlock::region {

// A pattern over a few letters, in the dialect that libfa shares.
inline std::string random_pattern(std::mt19937& random, int depth) {
  constexpr std::array kAtoms = {"a", "b", "c", "a", "b", "\\.", ".", ".*", "[ab]", "[^a]", "[b-d]"};
  constexpr std::array kRepeats = {"*", "+", "?", "{2}", "{1,3}", "{0,2}"};
  if (depth == 0) return kAtoms[random() % kAtoms.size()];
  std::string first = random_pattern(random, depth - 1);
  switch (random() % 6) {
    case 0:
      return first;
    case 1:
      return fmt::format("({}){}", first, kRepeats[random() % kRepeats.size()]);
    case 2:
      return fmt::format("({}|{})", first, random_pattern(random, depth - 1));
    default:
      return first + random_pattern(random, depth - 1);
  }
}

}  // namespace interlock::region
