#pragma once

#include <string>

#include "base/json.hpp"

// The answers of the routes for services, for people.

namespace interlock::cli {

std::string describe_service_changes(const Json& answer);
std::string describe_instances(const Json& answer);
std::string describe_queue(const Json& answer);
std::string describe_owners(const Json& answer);
std::string describe_xpath_result(const Json& answer);
std::string describe_waits(const Json& answer);

// A line of states for each component, and the same as a Graphviz graph.
std::string draw_service_plan(const Json& answer);
std::string draw_service_plan_as_dot(const Json& answer);

}  // namespace interlock::cli
