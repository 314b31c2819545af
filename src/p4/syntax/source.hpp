#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"

namespace interlock::p4 {

using Position = std::uint32_t;  // An offset into Source::text.

// A program's file, and how to preprocess it.
struct Input {
  Path file;
  std::vector<std::string> include_folders;  // Searched before the declarations that Interlock ships.
  std::vector<std::string> definitions;      // NAME or NAME=VALUE.
};

// Runs the system's C preprocessor. Throws an `input` error that holds its complaint.
std::string preprocess(const Input& input);

struct Diagnostic {
  std::string file;
  int line = 0, column = 0;  // Zero if the error has no place.
  std::string message;
};

// Takes apart the message of an error from the preprocessor or from Source::reject.
Diagnostic diagnostic_in(std::string_view error);

// Preprocessed text, which knows from its line markers where each line was written.
class Source {
 public:
  struct Location {
    std::string_view file;
    std::uint32_t line;
  };

  Source(std::string text, std::string file);

  std::string_view text() const { return text_; }
  Location locate(Position at) const;
  std::string where(Position at) const;  // "file:line", without the file's folder.

  // Throws an `input` error with the file, line and column, the line as written, and a caret.
  template <typename... Args>
  [[noreturn]] void reject(Position at, fmt::format_string<Args...> format, Args&&... args) const {
    reject_formatted(at, format, fmt::make_format_args(args...));
  }

  [[noreturn]] void reject_formatted(Position at, fmt::string_view format, fmt::format_args args) const;

 private:
  struct Line {
    Position start;
    std::uint32_t file;
    std::uint32_t number;
  };

  const Line& line_at(Position at) const;

  std::string text_;
  std::vector<std::string> files_;
  std::vector<Line> lines_;
};

}  // namespace interlock::p4
