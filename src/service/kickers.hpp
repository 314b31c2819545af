#pragma once

#include "base/json.hpp"
#include "service/instance.hpp"
#include "service/package/catalog.hpp"

// Which actions the configured kickers ask for. Errors are of kind `input`, and name the kicker.

namespace interlock::service {

// For a commit that changed the data. A kicker is not fired by the commit that configures it, which checks
// it.
std::vector<QueuedAction> data_kicks(const Catalog& catalog, const tree::Node& before,
                                     const tree::Node& after);

// Which notification has come, and from where.
struct Notice {
  std::string device;
  std::string name;
  std::string xmlns;
  std::string subscription;
};

// In the order of the kickers' priorities.
std::vector<QueuedAction> notification_kicks(const tree::Node& data, const Notice& notice, const Json& body);

}  // namespace interlock::service
