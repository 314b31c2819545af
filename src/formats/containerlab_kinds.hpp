#pragma once

#include <string_view>

namespace interlock::formats {

// How to log in to a node of one of containerlab's kinds. The login is the one that containerlab sets up.
struct LabKind {
  std::string_view platform;
  std::string_view username;
  std::string_view password;
};

// All empty for a kind that is unknown or has nothing to log in to, such as a bridge.
LabKind lab_kind(std::string_view kind);

}  // namespace interlock::formats
