#pragma once

#include <string_view>

#include "formats/inventory.hpp"

// A source names hosts. If it could also name this machine's secrets, it could have them sent to those hosts.
namespace interlock::formats {

inline constexpr std::string_view kUntrusted = "untrusted:";
inline constexpr std::string_view kUntrustedReason =
    "it names a file, variable or secret of this machine; if you trust the source, give --trust-references";

// Puts kUntrusted before each secret reference, so that no copy of it is one, and lists it as unresolved.
// References to the source's own passwords stay.
void disarm_references(Inventory& inventory);

// Lists as unresolved the settings that would run a program here, choose the trusted host keys, or have a
// file read that is not the source's to name. Key files that remain are listed in a warning.
void disarm_settings(Inventory& inventory);

}  // namespace interlock::formats
