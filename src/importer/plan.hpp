#pragma once

#include <string>
#include <vector>

#include "importer/request.hpp"
#include "network/draft.hpp"

namespace interlock::importer {

struct Plan {
  std::vector<network::Change> changes;  // In an order in which they apply. None if nothing is new.
  std::string report;                    // See Report.
};

// Works out what importing would change in `view`. It has no effect, and equal inputs give equal plans.
Plan plan_import(const Request& request, const network::Draft& view, bool preview);

}  // namespace interlock::importer
