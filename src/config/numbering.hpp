#pragma once

#include "config/edit.hpp"

namespace interlock::config {

// `wanted` with a `seq` number in each entry of a list that has none, so that the entries end up in the order
// written. An entry keeps the number that it has on the device where it can. The others follow all entries
// that are not `removable`.
Configuration number_entries(const Configuration& wanted, const Configuration& running,
                             const LineTest& removable, const Dialect& dialect);

}  // namespace interlock::config
