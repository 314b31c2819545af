#include "base/time.hpp"

#include <fmt/chrono.h>

#include <ctime>

#include "base/error.hpp"

namespace interlock {

Duration from_seconds(double seconds) {
  constexpr double kTenYears = 10 * 365 * 86400.0;
  if (!(seconds >= 0 && seconds <= kTenYears)) reject("{} is not a usable number of seconds", seconds);
  return std::chrono::ceil<Duration>(std::chrono::duration<double>(seconds));
}

std::string format_time(Time time) {
  const auto milliseconds = time.time_since_epoch().count();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(milliseconds / 1000), milliseconds % 1000);
}

Time parse_time(const std::string& text) {
  std::tm fields{};
  const char* const fraction = ::strptime(text.c_str(), "%FT%T.", &fields);
  if (fraction == nullptr) reject("{} is not a time", text);
  return Time(std::chrono::seconds(::timegm(&fields)) + Duration(std::atoi(fraction)));
}

}  // namespace interlock
