#pragma once

#include <string>

#include "netconf/visit.hpp"

// Operations that users write themselves, as XML.

namespace interlock::netconf {

// Throws an `input` error unless `xml` is exactly one element.
void require_one_operation(const std::string& xml);

// Throws a `refused` error unless it is one that only reads: get, get-config or get-data.
void require_read_only(const std::string& xml);

// Throws an `input` error unless it is one operation that lasts. An edit of the candidate does not, since the
// device drops it with the lock.
void require_lasting(const std::string& xml);

// Sends it and returns what is inside the reply, whose secrets are masked from now on. Throws a `failed`
// error if that lacks the text `expect`.
std::string send_operation(Visit& visit, const std::string& xml, const std::string& expect = "");

}  // namespace interlock::netconf
