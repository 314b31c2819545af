#include "fabric/quantity.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <span>

#include "base/error.hpp"
#include "base/json.hpp"
#include "base/plain_text.hpp"

namespace interlock::fabric {
namespace {

struct Unit {
  std::string_view name;
  double factor;
};

std::optional<double> with_unit(std::string_view text, std::span<const Unit> units) {
  for (const Unit& unit : units) {
    if (!text.ends_with(unit.name)) continue;
    if (const auto number = number_in(text.substr(0, text.size() - unit.name.size())))
      return *number * unit.factor;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> number_in(std::string_view text) {
  text = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value) || value < 0)
    return std::nullopt;
  return value;
}

double read_number(std::string_view text, std::string_view what) {
  const auto number = number_in(text);
  if (!number)
    reject("{} must be a number that is not negative, such as 12 or 0.5, not {}", what, quote(text));
  return *number;
}

std::int64_t read_whole(std::string_view text, std::string_view what) {
  const auto number = number_in(text);
  if (!number || *number != std::floor(*number) || *number > 0x1p53)
    reject("{} must be a whole number, not {}", what, quote(text));
  return std::llround(*number);
}

std::int64_t read_bytes(std::string_view text, std::string_view what) {
  static constexpr Unit kUnits[] = {{"", 1},         {"b", 1},        {"k", 1e3},     {"kb", 1e3},
                                    {"m", 1e6},      {"mb", 1e6},     {"g", 1e9},     {"gb", 1e9},
                                    {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}};
  const auto bytes = with_unit(lower_case(trimmed(text)), kUnits);
  if (!bytes) reject("{} must be a size such as 4000, 32KiB or 2MB, not {}", what, quote(text));
  require_within(*bytes, 1, 1e11, what);
  return std::llround(*bytes);
}

double read_speed(std::string_view text, std::string_view what) {
  static constexpr Unit kUnits[] = {{"m", 1e6}, {"g", 1e9}, {"t", 1e12}};
  if (trimmed(text).ends_with("B/s") || trimmed(text).ends_with("Bps"))
    reject("{} must be in bits a second, such as 100Gb/s, and {} says bytes", what, quote(text));
  std::string bare = lower_case(trimmed(text));
  for (const std::string_view tail : {"bps", "b/s", "bit/s", "bit", "be", "b"}) {
    if (bare.ends_with(tail)) bare.erase(bare.size() - tail.size());
  }
  const auto speed = with_unit(bare, kUnits);
  if (!speed || *speed < 1e6 || *speed > 1e13) {
    reject("{} must be from 1M to 10T bits a second, with its unit, such as 100G, not {}", what, quote(text));
  }
  return *speed;
}

Picoseconds read_time(std::string_view text, std::string_view what) {
  static constexpr Unit kUnits[] = {{"ps", 1},   {"ns", 1e3}, {"us", 1e6}, {"µs", 1e6},
                                    {"μs", 1e6}, {"ms", 1e9}, {"s", 1e12}};
  if (number_in(text) == 0.0) return 0;
  const auto time = with_unit(lower_case(trimmed(text)), kUnits);
  if (!time)
    reject("{} must be a time with its unit, such as 500ns, 1us or 2.5ms, not {}", what, quote(text));
  if (*time > kLongestTime) reject("{} must be at most {}s", what, kLongestTime / kSecond);
  return std::llround(*time);
}

std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const std::string_view piece = trimmed(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

void require_within(double value, double least, double most, std::string_view what) {
  if (value >= least && value <= most) return;
  reject("{} must be from {:.12g} to {:.12g}, not {:.12g}; the nearest valid value is {:.12g}", what, least,
         most, value, value > most ? most : least);
}

}  // namespace interlock::fabric
