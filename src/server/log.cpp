#include "server/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace interlock::server {
namespace {

spdlog::logger& server_log() {
  static spdlog::logger logger("server", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  return logger;
}

}  // namespace

void log_info(std::string_view message) {
  server_log().log(spdlog::level::info, spdlog::string_view_t(message));
}

void log_warning(std::string_view message) {
  server_log().log(spdlog::level::warn, spdlog::string_view_t(message));
}

}  // namespace interlock::server
