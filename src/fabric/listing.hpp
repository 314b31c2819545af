#pragma once

#include <string>

#include "base/json.hpp"
#include "fabric/routing/tables.hpp"

namespace interlock::fabric {

// A topology as the JSON that `inventory list` prints and `inventory import` reads. Tables go in a further
// member, `layers`, which holds for each layer and destination a string of hexadecimal ports, one to a
// router.
std::string write_listing(const Topology& topology, const Tables* tables = nullptr);

// Reads that member, and checks the tables. Errors name `file`.
Tables read_layers(const std::vector<std::vector<std::string_view>>& layers, const Topology& topology,
                   std::string_view file);

}  // namespace interlock::fabric
