#pragma once

#include <string_view>

#include "formats/inventory.hpp"

// A source names hosts. If it could also name this machine's secrets, it could have them sent to those hosts.
namespace interlock::formats {

inline constexpr std::string_view kUntrustedReason =
    "it names a file, variable or secret of this machine; if you trust the source, give --trust-references";

// Puts `untrusted:` before each secret reference, so that no copy of it is one, and lists it as unresolved.
// References to the source's own passwords stay. Settings that would run a program here, or choose the
// trusted host keys, are listed as unresolved too.
void disarm_references(Inventory& inventory);

}  // namespace interlock::formats
