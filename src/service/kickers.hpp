#pragma once

#include "base/json.hpp"
#include "service/instance.hpp"
#include "tree/node.hpp"

// Which actions the configured kickers ask for. Errors are of kind `input`, and name the kicker.

namespace interlock::service {

// For a commit that changed the data. A kicker is not fired by the commit that configures it, which checks
// it.
std::vector<QueuedAction> data_kicks(const tree::Node& before, const tree::Node& after);

std::vector<QueuedAction> notification_kicks(const tree::Node& data, const std::string& device,
                                             const std::string& name, const Json& body);

}  // namespace interlock::service
