#pragma once

#include "service/work.hpp"

namespace interlock::service {

// What a command asks of a Work. docs/services-api.md gives the operations and their fields, which must
// outlive the result. Throws an `input` error for an operation that there is not.
std::function<void(Work&)> read_request(const std::string& operation, const Json& fields);

// Whether the operation is one call of Work::edit().
bool is_edit(std::string_view operation);

}  // namespace interlock::service
