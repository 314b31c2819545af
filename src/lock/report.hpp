#pragma once

#include <map>

#include "lock/scope.hpp"
#include "lock/table.hpp"

namespace interlock::lock {

// The document of Table::report().
Json describe(const std::map<Serial, Scope>& scopes, const Table& table);

}  // namespace interlock::lock
