#pragma once

#include <cstdint>
#include <map>

namespace interlock::fabric {

// How often each value was seen. The figures of an empty one are zero.
struct Histogram {
  std::map<std::int64_t, std::uint64_t> counts;

  void add(std::int64_t value, std::uint64_t times = 1) {
    if (times > 0) counts[value] += times;
  }

  std::uint64_t total() const;
  double mean() const;
  std::int64_t most() const { return counts.empty() ? 0 : counts.rbegin()->first; }
  std::int64_t percentile(double percent) const;  // By nearest rank.
  double share_between(std::int64_t least, std::int64_t most = INT64_MAX) const;
};

}  // namespace interlock::fabric
