#include "base/json.hpp"

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace interlock {
namespace {

// The index of the quote that closes the string opening at `open`.
std::size_t string_end(std::string_view json, std::size_t open) {
  for (std::size_t at = json.find('"', open + 1); at != std::string_view::npos; at = json.find('"', at + 1)) {
    const std::size_t backslashes = at - 1 - json.find_last_not_of('\\', at - 1);
    if (backslashes % 2 == 0) return at;
  }
  return json.size();
}

// The length of the number at the start of `json`. Throws if it is a whole number that would be rounded.
std::size_t check_number(std::string_view json, std::string_view source) {
  const std::string_view number = json.substr(0, json.find_first_not_of("+-.0123456789eE"));
  std::int64_t small = 0;
  std::uint64_t large = 0;
  if (number.size() > std::numeric_limits<std::int64_t>::digits10 &&
      number.find_first_of(".eE") == std::string_view::npos &&
      std::from_chars(number.begin(), number.end(), small).ec != std::errc() &&
      std::from_chars(number.begin(), number.end(), large).ec != std::errc()) {
    reject("{}: {:.40} does not fit in 64 bits; give it as text", source, number);
  }
  return number.size();
}

// The library rounds large numbers, and it copies and prints with recursion.
void check_limits(std::string_view json, std::string_view source) {
  int depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const char c = json[at];
    if (c == '"') at = string_end(json, at);
    if (c == '-' || (c >= '0' && c <= '9')) at += check_number(json.substr(at), source) - 1;
    if (c == ']' || c == '}') --depth;
    if ((c == '[' || c == '{') && ++depth > kMaxJsonDepth) {
      reject("{}: nested more than {} levels deep", source, kMaxJsonDepth);
    }
  }
}

}  // namespace

Json parse_json(std::string_view text, std::string_view source) {
  check_limits(text, source);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    // The library's message starts with its own error id and may end by quoting the input.
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    reject("{}: {}", source, message.substr(0, message.find("; last read")));
  }
}

std::string to_text(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

void append_quoted(std::string& out, std::string_view text) {
  // Names, commands and saved states are nearly always this simple, and there may be a million of them.
  const auto simple = [](unsigned char c) { return (c >= ' ' && c < 0x7F) || c == '\n'; };
  if (!std::ranges::all_of(text, simple)) {
    out += to_text(Json(text));
    return;
  }
  out += '"';
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') out += '\\';
    out += c == '\n' ? 'n' : c;
  }
  out += '"';
}

std::string quote(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

std::string unquote(std::string_view json) {
  if (json.find('\\') == std::string_view::npos) return std::string(json.substr(1, json.size() - 2));
  return Json::parse(json).get<std::string>();
}

std::size_t value_length(std::string_view json) {
  int depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    switch (json[at]) {
      case '"':
        at = string_end(json, at);
        if (depth == 0) return at + 1;
        break;
      case '[':
      case '{':
        ++depth;
        break;
      case ']':
      case '}':
        if (depth == 0) return at;
        if (--depth == 0) return at + 1;
        break;
      case ',':
        if (depth == 0) return at;
        break;
      default:
        break;
    }
  }
  return json.size();
}

}  // namespace interlock
