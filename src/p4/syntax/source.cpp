#include "p4/syntax/source.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdio>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

// The preprocessor squeezes spaces and drops comments, so a token is found again in the line as written by
// counting the tokens like it that come before. One that a macro made gives the line's start.
std::size_t column_as_written(std::string_view expanded, std::size_t column, std::string_view written) {
  std::size_t end = column;
  while (end < expanded.size() && (std::isalnum(static_cast<unsigned char>(expanded[end])) != 0)) ++end;
  const std::string_view token = expanded.substr(column, std::max<std::size_t>(end - column, 1));
  if (token.empty()) return written.size();
  std::size_t found = written.find(token);
  for (std::size_t at = expanded.find(token); at < column && found != std::string_view::npos;
       at = expanded.find(token, at + 1)) {
    found = written.find(token, found + 1);
  }
  return std::min(found != std::string_view::npos ? found : written.find_first_not_of(" \t"), written.size());
}

std::string line_of_file(const Path& file, std::uint32_t number) {
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || file_size(file, ignored) > kMaxSourceBytes) return {};
  const std::string text = read_file(file);
  std::string_view rest = text;
  std::string_view line;
  for (; number > 0 && !rest.empty(); --number) line = take_line(rest);
  return std::string(number == 0 ? line : "");
}

}  // namespace

Diagnostic diagnostic_in(std::string_view error) {
  const std::string first(take_line(error));
  for (std::size_t colon = first.find(':'); colon != std::string::npos; colon = first.find(':', colon + 1)) {
    Diagnostic found{first.substr(0, colon)};
    if (std::sscanf(&first[colon], ":%9d:%9d", &found.line, &found.column) == 0) continue;
    found.message = trimmed(std::string_view(first).substr(std::min(first.find(' ', colon), first.size())));
    return found;
  }
  return {.message = first};
}

Source::Source(std::string text, std::string file) : text_(std::move(text)), files_{std::move(file)} {
  std::uint32_t number = 1;
  lines_.push_back({0, 0, 1});
  for (std::size_t start = 0, end = 0; start < text_.size(); start = end + 1) {
    end = std::min(text_.find('\n', start), text_.size());
    const std::string_view line = std::string_view(text_).substr(start, end - start);
    const std::size_t open = line.starts_with("# ") ? line.find('"') : std::string_view::npos;
    if (open != std::string_view::npos && std::from_chars(&line[2], &line[open], number).ec == std::errc()) {
      files_.emplace_back(line.substr(open + 1, line.rfind('"') - open - 1));
    } else {
      lines_.push_back(
          {static_cast<Position>(start), static_cast<std::uint32_t>(files_.size() - 1), number++});
    }
  }
}

const Source::Line& Source::line_at(Position at) const {
  return *std::prev(std::ranges::upper_bound(lines_, at, {}, &Line::start));
}

Source::Location Source::locate(Position at) const {
  const Line& line = line_at(at);
  return {files_[line.file], line.number};
}

std::string Source::where(Position at) const {
  const auto [file, line] = locate(at);
  return fmt::format("{}:{}", file.substr(file.rfind('/') + 1), line);
}

void Source::reject_formatted(Position at, fmt::string_view format, fmt::format_args args) const {
  const Line& line = line_at(at);
  std::string_view rest = text().substr(line.start);
  const std::string_view expanded = take_line(rest);
  std::size_t column = std::min<std::size_t>(at - line.start, expanded.size());
  std::string shown = line_of_file(files_[line.file], line.number);
  // A marker may name any file, so its line is shown only if the program's text bears it out.
  if (!trimmed(expanded).empty() && trimmed(shown).starts_with(trimmed(expanded).substr(0, 2))) {
    column = column_as_written(expanded, column, shown);
  } else {
    shown = expanded;
  }
  std::ranges::replace(shown, '\t', ' ');
  const std::size_t from = column - std::min<std::size_t>(column, 80);
  interlock::reject("{}:{}:{}: {}\n  {}\n  {}^", files_[line.file], line.number, column + 1,
                    fmt::vformat(format, args), shown.substr(from, 160), std::string(column - from, ' '));
}

}  // namespace interlock::p4
