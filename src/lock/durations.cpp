#include "lock/durations.hpp"

#include <algorithm>
#include <cmath>

namespace interlock::lock {

void Durations::learn(const std::string& name, Duration duration) {
  constexpr int kRunsRemembered = 1000;
  History& history = by_name_[name];
  history.runs = std::min(history.runs + 1, kRunsRemembered);
  const double logarithm = std::log(std::max<Duration::rep>(duration.count(), 1));
  history.mean_logarithm += (logarithm - history.mean_logarithm) / history.runs;
  history.usual = Duration(std::llround(std::exp(history.mean_logarithm)));
}

std::optional<Duration> Durations::usual(const std::string& name) const {
  const auto known = by_name_.find(name);
  return known == by_name_.end() ? std::nullopt : std::optional(known->second.usual);
}

}  // namespace interlock::lock
