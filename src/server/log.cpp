#include "server/log.hpp"

#include <cstdio>

#include "base/clock.hpp"
#include "base/json_writer.hpp"
#include "base/time.hpp"

namespace interlock::server {
namespace {

void log_line(std::string_view level, std::string_view message, const Json& fields) {
  JsonWriter out;
  out.open('{').key("time").string(format_time(wall_time()));
  out.key("level").string(level).key("message").string(message).members(to_text(fields)).close('}');
  std::fputs(out.close('\n').take().c_str(), stderr);
}

}  // namespace

void log_info(std::string_view message, const Json& fields) { log_line("info", message, fields); }

void log_warning(std::string_view message, const Json& fields) { log_line("warning", message, fields); }

}  // namespace interlock::server
