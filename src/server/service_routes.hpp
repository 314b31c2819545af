#pragma once

#include "server/services.hpp"

// What the rest of the server asks of services.

namespace interlock::yang {
class Schema;
}

namespace interlock::server {

// Whether services are subscribed to a device's notifications, which keeps the server from being idle.
bool is_listening(const Services& services);

// The schema of the package that a device's `device_type` names, or null.
std::shared_ptr<const yang::Schema> package_schema(Services& services, const network::Attributes& device);

}  // namespace interlock::server
