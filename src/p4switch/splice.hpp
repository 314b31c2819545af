#pragma once

#include <optional>
#include <string>

#include "base/process.hpp"
#include "p4switch/ports.hpp"

namespace interlock::p4switch {

// Puts the switch between an interface and the host's network stack, by diverting its frames through two
// taps. The interface keeps its name, addresses and routes, so routing daemons see no change. The kernel ends
// the diversion when this object or its process does.
class Splice {
 public:
  // Throws an `input` error that names the cause. Runs the programs ip, tc and nft.
  explicit Splice(const std::string& interface);

  const Port& wire() const { return *wire_; }
  const Port& host() const { return *host_; }

 private:
  std::optional<Port> wire_, host_;
  std::optional<Process> rules_;  // The nft that owns them. Last, so that they go before the taps.
};

}  // namespace interlock::p4switch
