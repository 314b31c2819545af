#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

#include "base/json.hpp"

namespace interlock::server {

// A line of JSON, with `time`, `level`, `message` and the fields, on standard error. That is
// .interlock/server.log for a server in the background. Any thread may call.
void log_info(std::string_view message, const Json& fields = Json::object());
void log_warning(std::string_view message, const Json& fields = Json::object());

}  // namespace interlock::server
