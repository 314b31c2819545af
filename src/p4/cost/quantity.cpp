#include "p4/cost/quantity.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/plain_text.hpp"

namespace interlock::p4 {

std::optional<double> parse_quantity(std::string_view text) {
  text = trimmed(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || !std::isfinite(number) || number < 0) return std::nullopt;
  const std::string_view suffix = trimmed({end, text.end()});
  if (suffix == "%") return number / 100;
  if (suffix.ends_with("B/s") || suffix.ends_with("Bps")) return std::nullopt;  // Bytes, or a slip for bits?
  std::string unit = lower_case(suffix);
  if (const std::size_t power = std::string_view("kmgt").find(unit.substr(0, 1));
      !unit.empty() && power != std::string_view::npos) {
    number *= std::pow(1000, power + 1);
    unit.erase(0, 1);
  }
  constexpr auto kUnits =
      std::to_array<std::string_view>({"", "hz", "b", "be", "bit", "bps", "b/s", "bit/s"});
  return std::ranges::count(kUnits, unit) > 0 ? std::optional(number) : std::nullopt;
}

double budget_for(double bits_per_second, double frame_bytes, double clock_hz) {
  return std::floor((frame_bytes + 20) * 8 * clock_hz / bits_per_second * (1 + 1e-12));
}

}  // namespace interlock::p4
