#pragma once

#include <array>
#include <map>
#include <optional>

namespace interlock::service {

// A set of numbers, or of addresses, held as runs.
class Spans {
 public:
  using Number = __uint128_t;
  using Span = std::pair<Number, Number>;  // Both ends are in it.

  void add(Span span);

  // All of the span must be in the set.
  void remove(Span span);

  // The last run that has a number of the span.
  std::optional<Span> overlap(Span span) const;

 private:
  std::map<Number, Number> runs_;
};

// What a pool has handed out.
struct Allocated {
  std::array<Spans, 2> families;  // The second is IPv6.
  bool overlapping = false;       // People can write allocations too, which need not be disjoint.
};

}  // namespace interlock::service
