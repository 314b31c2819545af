#pragma once

#include <string>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/plain_text.hpp"

namespace interlock::cli {

// The token in a file, however an editor saved it. Throws an `input` error if there is none.
inline std::string read_token_file(const std::string& file) {
  const std::string content = read_file(file, 4096);
  const std::string_view token = trimmed(utf8_text(content, file));
  if (token.empty()) reject("{} holds no token", file);
  return std::string(token);
}

}  // namespace interlock::cli
