#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

// Numbers and units as people type them. Each reader throws an `input` error that starts with `what`.
namespace interlock::fabric {

using Picoseconds = std::int64_t;
inline constexpr Picoseconds kMicrosecond = 1'000'000;
inline constexpr Picoseconds kSecond = 1'000'000 * kMicrosecond;
inline constexpr Picoseconds kLongestTime = 100'000 * kSecond;

inline double in_microseconds(Picoseconds time) { return static_cast<double>(time) / kMicrosecond; }

// Nothing unless all of `text` is a finite number that is not negative.
std::optional<double> number_in(std::string_view text);

double read_number(std::string_view text, std::string_view what);
std::int64_t read_whole(std::string_view text, std::string_view what);
std::int64_t read_bytes(std::string_view text, std::string_view what);  // 4000, 2MB, 32KiB
double read_speed(std::string_view text, std::string_view what);        // 100G, 25Gb/s: in bits a second
Picoseconds read_time(std::string_view text, std::string_view what);    // 1us, 2.5 ms

// The pieces of `text` between any of the `separators`, trimmed, without the empty ones.
std::vector<std::string_view> pieces_of(std::string_view text, std::string_view separators);

// Throws an `input` error that names the nearest valid value, unless `value` is within the range.
void require_within(double value, double least, double most, std::string_view what);

}  // namespace interlock::fabric
