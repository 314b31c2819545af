#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace interlock::fabric {

// SplitMix64. The standard distributions differ between libraries, and a seed must mean the same everywhere.
class Random {
 public:
  // Each `stream` of a seed is independent of the others.
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }

  std::uint32_t bits() { return mix(state_ += 0x9e3779b97f4a7c15) >> 32; }
  std::uint32_t below(std::size_t limit) { return bits() * std::uint64_t{limit} >> 32; }

  // Strictly between 0 and 1.
  double fraction() { return (bits() + 0.5) / 0x1p32; }

  template <typename T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

  std::vector<std::uint32_t> permutation(std::uint32_t size) {
    std::vector<std::uint32_t> items(size);
    for (std::uint32_t i = 0; i < size; ++i) items[i] = i;
    shuffle(items);
    return items;
  }

 private:
  std::uint64_t state_;
};

}  // namespace interlock::fabric
