#include "server/services.hpp"

namespace interlock::server {

void refresh_rules([[maybe_unused]] Services& services) {}

void add_rule_routes([[maybe_unused]] Router& router) {}

}  // namespace interlock::server
