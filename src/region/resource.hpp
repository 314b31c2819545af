#pragma once

#include <string>
#include <string_view>

// Things other than devices, such as a service instance or a pool, are locked by name too. Their names begin
// with a character that no device's name has, and no pattern covers them.

namespace interlock::region {

inline constexpr char kResourceMark = '\x1F';

inline std::string resource_name(std::string_view key) { return kResourceMark + std::string(key); }

inline bool is_resource(std::string_view name) { return name.starts_with(kResourceMark); }

// A device's name as it is, and a resource's key in angle brackets.
inline std::string shown_name(std::string_view name) {
  return is_resource(name) ? '<' + std::string(name.substr(1)) + '>' : std::string(name);
}

}  // namespace interlock::region
