#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

namespace interlock {

using Json = nlohmann::json;

inline constexpr int kMaxJsonDepth = 200;

// Throws an `input` error that names `source` for malformed text, and for nesting past kMaxJsonDepth.
Json parse_json(std::string_view text, std::string_view source);

// Canonical text: compact, keys in order, and bytes that are not UTF-8 replaced. Equal text means equal
// value.
std::string to_text(const Json& value);

// `text` as a canonical JSON string.
void append_quoted(std::string& out, std::string_view text);
std::string quote(std::string_view text);

// The text of a valid JSON string, without its quotes and escapes.
std::string unquote(std::string_view json);

// The length of the value at the start of `json`, which must be valid and compact.
std::size_t value_length(std::string_view json);

}  // namespace interlock
