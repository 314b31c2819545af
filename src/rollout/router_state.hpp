#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "fabric/graph.hpp"
#include "rollout/addressing.hpp"

namespace interlock::rollout {

using fabric::Port;

// A router's part in a fabric, which the store keeps as its attribute `fabric`.
struct RouterState {
  struct Neighbour {
    std::string port;
    Id number;
    bool operator==(const Neighbour&) const = default;
  };

  Addressing addressing;
  Id number = fabric::kNone;  // It stays the same from one deployment to the next. None until the first.
  std::vector<Neighbour> neighbours;
  // By the destination's number: an index of `neighbours`, or kNoPort.
  std::vector<std::vector<Port>> layers;

  // Null is the state of a router that is in no fabric. Errors name `device`.
  static RouterState from_json(const Json& value, std::string_view device);
  Json to_json() const;
};

}  // namespace interlock::rollout
