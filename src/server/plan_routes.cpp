#include "server/services.hpp"

namespace interlock::server {

void add_plan_routes([[maybe_unused]] Router& router) {}

}  // namespace interlock::server
