#pragma once

#include "atlas/fleet.hpp"

namespace interlock::atlas {

// Which part of a fleet to draw, and what to show on it.
struct MapView {
  std::string by;                     // An attribute to group by before names.
  std::string at;                     // Opens the groups that hold this device,
  std::optional<std::int64_t> depth;  // but only so many.
  std::string pattern;                // These two choose devices to count in each group.
  std::string mark;
  std::optional<std::int64_t> layer;  // A routing layer whose links to point out.
  std::vector<std::string> locate;    // Devices whose nodes to name.
};

// The answer to GET /topology, whose size does not depend on the fleet's. The census's links must be whole,
// and its column for `view.by`.
std::string draw_map(const Fleet& fleet, const MapView& view);

}  // namespace interlock::atlas
