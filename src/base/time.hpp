#pragma once

#include <chrono>
#include <string>

namespace interlock {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

// Throws unless `seconds` is between zero and ten years.
Duration from_seconds(double seconds);
inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// RFC 3339 in UTC: "2027-01-02T08:31:04.250Z".
std::string format_time(Time time);
Time parse_time(const std::string& text);

}  // namespace interlock
