#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "base/time.hpp"

namespace interlock::simulation {

// The one source of chance in a history.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : bits_(seed) {}

  std::size_t below(std::size_t bound) { return bits_() % bound; }

  // Never, if `odds` is zero.
  bool one_in(std::size_t odds) { return odds != 0 && below(odds) == 0; }

  Duration up_to(Duration longest) { return Duration(below(longest.count() + 1)); }

  template <typename Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

  template <typename Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }

  // At least one of the items and at most `most`, in their order.
  template <typename Item>
  std::vector<Item> some(std::vector<Item> items, std::size_t most) {
    const std::size_t kept = 1 + below(most);
    while (items.size() > kept) items.erase(items.begin() + below(items.size()));
    return items;
  }

 private:
  std::mt19937_64 bits_;
};

}  // namespace interlock::simulation
