#include "server/services.hpp"

namespace interlock::server {

void add_config_routes([[maybe_unused]] Router& router) {}

}  // namespace interlock::server
