#include "remote/text.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/digest.hpp"
#include "base/error.hpp"

namespace interlock::remote {

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  constexpr std::size_t kUsualParts = 8;
  std::array<bool, 256> separates{};
  for (const unsigned char c : separators) separates[c] = true;
  std::vector<std::string_view> parts;
  parts.reserve(kUsualParts);
  for (std::size_t start = 0, at = 0; at <= text.size(); ++at) {
    if (at < text.size() && !separates[static_cast<unsigned char>(text[at])]) continue;
    if (at > start) parts.push_back(text.substr(start, at - start));
    start = at + 1;
  }
  return parts;
}

std::string shell_quote(std::string_view text) {
  if (is_plain(text, "_./:%-")) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\0') reject("a NUL byte cannot be passed to a shell");
    quoted += c;
    if (c == '\'') quoted += "\\''";
  }
  return quoted + "'";
}

bool is_plain(std::string_view text, std::string_view others) {
  return !text.empty() && !text.starts_with('-') && std::ranges::all_of(text, [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || others.find(c) != std::string_view::npos;
  });
}

std::string random_word() { return to_hex(random_bytes(12)); }

}  // namespace interlock::remote
