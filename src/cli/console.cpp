#include "cli/console.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "base/error.hpp"

namespace interlock::cli {

ExitStatus exit_status(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::input:
    case Error::Kind::not_found:
      return kBadInput;
    case Error::Kind::refused:
      return kRefused;
    case Error::Kind::held:
      return kNeedsPerson;
    default:
      return kNo;
  }
}

void Console::result(const Json& document, const std::function<std::string()>& text) const {
  print(json ? to_text(document) + "\n" : printable(text()));
}

void print(std::string_view text) {
  const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size();
  if ((!written || std::fflush(stdout) != 0) && errno != EPIPE) fail_system("cannot write the result");
}

void say(std::string_view line) { std::fputs((printable(line) + "\n").c_str(), stderr); }

std::string printable(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char c : text) {
    const bool control = (c >= 0 && c < ' ' && c != '\n' && c != '\t') || c == 0x7F;
    if (!control) {
      out += c;
    } else if (c != '\r') {
      out += fmt::format("\\x{:02x}", c);
    }
  }
  return out;
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  const auto width_of = [](const std::string& cell) -> std::size_t {
    return std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; });
  };
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  std::string out;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      out += row[i];
      if (i + 1 < row.size()) out.append(widths[i] - width_of(row[i]) + 2, ' ');
    }
    while (out.ends_with(' ')) out.pop_back();
    out += '\n';
  }
  return out;
}

}  // namespace interlock::cli
