#include "fabric/analysis/histogram.hpp"

namespace interlock::fabric {

std::uint64_t Histogram::total() const {
  std::uint64_t sum = 0;
  for (const auto& [value, times] : counts) sum += times;
  return sum;
}

double Histogram::mean() const {
  double sum = 0;
  for (const auto& [value, times] : counts) sum += static_cast<double>(value) * times;
  return counts.empty() ? 0 : sum / total();
}

std::int64_t Histogram::percentile(double percent) const {
  const double rank = percent * total() / 100;
  std::uint64_t seen = 0;
  for (const auto& [value, times] : counts) {
    seen += times;
    if (seen >= rank) return value;
  }
  return 0;
}

double Histogram::share_between(std::int64_t least, std::int64_t most) const {
  double within = 0;
  for (const auto& [value, times] : counts) within += value >= least && value <= most ? times : 0;
  return counts.empty() ? 0 : within / total();
}

}  // namespace interlock::fabric
