#pragma once

#include "atlas/fleet.hpp"

// Each writes members of the JSON object being written. share/openapi.yaml has their meaning.

namespace interlock::atlas {

// The tally of the fleet, and the first devices that have drifted.
void write_overview(JsonWriter& out, const Fleet& fleet);

// How many devices are selected, and the first `limit` of them whose names count after `after`.
void write_matches(JsonWriter& out, const Fleet& fleet, const std::vector<bool>& selected,
                   std::string_view after, std::size_t limit);

// What the store knows of one device.
void write_device(JsonWriter& out, const Fleet& fleet, NameId id);

}  // namespace interlock::atlas
