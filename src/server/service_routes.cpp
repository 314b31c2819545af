#include "server/services.hpp"

namespace interlock::server {

void start_services([[maybe_unused]] Services& services) {}

void add_service_routes([[maybe_unused]] Router& router) {}

}  // namespace interlock::server
