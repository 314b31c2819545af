#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "base/time.hpp"

namespace interlock::lock {

// How long tasks of each name usually hold their locks: a geometric mean, so that the rare run that hangs for
// weeks does not pass for usual.
class Durations {
 public:
  void learn(const std::string& name, Duration duration);

  // Nothing until a run has been learnt.
  std::optional<Duration> usual(const std::string& name) const;

 private:
  struct History {
    double mean_logarithm = 0;
    int runs = 0;
    Duration usual{};
  };

  std::unordered_map<std::string, History> by_name_;
};

}  // namespace interlock::lock
