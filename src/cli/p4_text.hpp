#pragma once

#include <string>

#include "base/json.hpp"

// The results of the P4 commands, for people.
namespace interlock::cli {

struct CostDetail {
  bool path = false;
  bool tables = false;
  bool assumptions = false;
};

std::string describe_cost(const Json& report, const CostDetail& detail);
std::string describe_cost_change(const Json& comparison);
std::string describe_packet_test(const Json& result);

}  // namespace interlock::cli
