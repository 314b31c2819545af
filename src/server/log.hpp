#pragma once

#include <string_view>

namespace interlock::server {

// Lines on standard error, which is .interlock/server.log for a server in the background. Any thread may
// call.
void log_info(std::string_view message);
void log_warning(std::string_view message);

}  // namespace interlock::server
