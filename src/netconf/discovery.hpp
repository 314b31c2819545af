#pragma once

#include "netconf/session.hpp"

namespace interlock::netconf {

// The schema of the modules that the device names in its hello and its YANG library. What the workspace has
// not seen before is asked of the device (RFC 6022).
std::shared_ptr<const yang::Schema> discover_schema(Session& session, const Path& workspace,
                                                    Deadline deadline);

}  // namespace interlock::netconf
