#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "p4switch/image.hpp"

namespace interlock::p4switch {

struct Wiring {
  std::vector<std::string> ports;              // Each is NUMBER=INTERFACE.
  std::vector<std::string> inline_interfaces;  // The nth has its wire on port 2n and its host on port 2n + 1.
  std::optional<std::string> socket;
};

// Forwards packets until SIGINT, SIGTERM or SIGHUP, and returns what the command `show` would have.
// A new image takes over between two packets, so loading one loses none.
Json run_switch(const Wiring& wiring, const Image& image, const std::function<void(std::string_view)>& say);

}  // namespace interlock::p4switch
