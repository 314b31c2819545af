#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace interlock::p4switch {

// All that a switch is loaded with. With no text, it has no program and drops every packet.
struct Image {
  bool operator==(const Image&) const = default;

  std::string name;
  std::string text;  // Preprocessed, so that the switch needs none of the program's files.
  std::string entries_name;
  std::string entries;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Image, name, text, entries_name, entries)

// Under this note of a call's record, the gate hands the switch's driver the very image that it has passed.
inline constexpr std::string_view kImageNote = "p4_image";

}  // namespace interlock::p4switch
