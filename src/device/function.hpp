#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "network/attributes.hpp"
#include "rollback/kind.hpp"

namespace interlock::device {

// A device function. It is data, so that it can be checked beforehand and undone after its task has died.
struct Function {
  // For a function that drops the connection, such as a reboot.
  struct Reconnect {
    Duration deadline;
    std::string probe;  // A command that succeeds once the device is back. Empty: being reachable is enough.
  };

  std::string name;  // Without "f_".
  rollback::Kind kind = rollback::Kind::irreversible;
  std::string undo;          // The function that undoes it, which names its step in a rollback plan.
  network::Attributes sets;  // Written to the store for each device where it completes.
  Duration timeout = std::chrono::minutes(2);
  std::optional<Reconnect> reconnect;

  // The `run` mapping of its file: how to run it, by platform or driver. Each driver defines what its entries
  // look like. A built-in function falls back on the driver's own way where this has none.
  Json run = Json::object();
};

}  // namespace interlock::device
