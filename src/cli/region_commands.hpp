#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/client.hpp"

namespace interlock::cli {

// The names of the workspace's devices, or of those that match a pattern.
std::vector<std::string> fetch_device_names(client::Client& client,
                                            const std::optional<std::string>& pattern);

}  // namespace interlock::cli
