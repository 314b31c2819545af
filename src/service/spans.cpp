#include "service/spans.hpp"

#include <algorithm>

namespace interlock::service {

void Spans::add(Span span) {
  auto at = runs_.upper_bound(span.first);
  if (at != runs_.begin() && std::prev(at)->second >= span.first - (span.first > 0 ? 1 : 0)) --at;
  while (at != runs_.end() && (at->first <= span.second || at->first - 1 == span.second)) {
    span = {std::min(span.first, at->first), std::max(span.second, at->second)};
    at = runs_.erase(at);
  }
  runs_.insert(span);
}

void Spans::remove(Span span) {
  const auto at = std::prev(runs_.upper_bound(span.first));
  const Span run = *at;
  runs_.erase(at);
  if (run.first < span.first) runs_.emplace(run.first, span.first - 1);
  if (run.second > span.second) runs_.emplace(span.second + 1, run.second);
}

std::optional<Spans::Span> Spans::overlap(Span span) const {
  const auto after = runs_.upper_bound(span.second);
  if (after == runs_.begin() || std::prev(after)->second < span.first) return std::nullopt;
  return *std::prev(after);
}

}  // namespace interlock::service
