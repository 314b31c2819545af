#pragma once

#include <iterator>
#include <nlohmann/json.hpp>
#include <string>

#include "base/error.hpp"
#include "remote/templates.hpp"

// Reading what a function's file has under `run`.

namespace interlock::remote {

// Text, or a list of lines, with a line break after each.
inline std::string lines_of(const Json& value, const device::Function& function) {
  std::string text;
  for (const Json& line : value) {
    if (!line.is_string() || value.is_object())
      reject("f_{}: commands must be text, or a list of lines", function.name);
    text += line.get<std::string>() + "\n";
  }
  return text;
}

// The rendered text. The neighbours that it depends on are added to the reply.
inline std::string take_text(Rendered rendered, device::Reply& reply) {
  std::ranges::move(rendered.peers_read, std::back_inserter(reply.peers_read));
  return std::move(rendered.text);
}

}  // namespace interlock::remote
