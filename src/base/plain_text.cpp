#include "base/plain_text.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cstdint>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/json.hpp"

namespace interlock {
namespace {

std::size_t utf8_prefix_length(std::string_view bytes) {
  iconv_t converter = iconv_open("UTF-8", "UTF-8");
  std::array<char, 65536> scratch;
  char* in = const_cast<char*>(bytes.data());
  std::size_t left = bytes.size();
  do {
    char* out = scratch.data();
    std::size_t room = scratch.size();
    errno = 0;
    iconv(converter, &in, &left, &out, &room);
  } while (left > 0 && errno == E2BIG);
  iconv_close(converter);
  return bytes.size() - left;
}

template <typename Number>
bool parses_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

}  // namespace

std::string_view utf8_text(std::string_view bytes, std::string_view file) {
  const std::size_t good = std::min(utf8_prefix_length(bytes), bytes.find('\0'));
  if (good < bytes.size()) {
    reject("{}:{}: this is not UTF-8 text; save the file with the UTF-8 encoding", file,
           std::ranges::count(bytes.substr(0, good), '\n') + 1);
  }
  return bytes.starts_with("\xEF\xBB\xBF") ? bytes.substr(3) : bytes;
}

std::string_view take_line(std::string_view& rest) {
  const std::string_view line(rest.begin(),
                              std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; }));
  rest.remove_prefix(line.size());
  if (!rest.empty()) rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  const auto is_space = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_space(text.front()) ? 1 : kNoBreakSpace.size());
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_space(text.back()) ? 1 : kNoBreakSpace.size());
  }
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

bool is_exact_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (digits.empty() || digits[0] < '0' || digits[0] > '9') return false;
  if (std::int64_t whole = 0; parses_whole(text, whole)) return digits[0] != '0' || text == "0";
  double real = 0;
  return text.find('.') != std::string_view::npos && parses_whole(text, real) && to_text(Json(real)) == text;
}

void append_typed(std::string& out, std::string_view text) {
  if (is_exact_number(text)) {
    out += text;
  } else if (text == "true" || text == "True" || text == "TRUE") {
    out += "true";
  } else if (text == "false" || text == "False" || text == "FALSE") {
    out += "false";
  } else {
    append_quoted(out, text);
  }
}

}  // namespace interlock
