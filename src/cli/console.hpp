#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"
#include "interlock/error.hpp"

namespace interlock::cli {

enum ExitStatus : int { kDone = 0, kNo = 1, kBadInput = 2, kRefused = 3, kNeedsPerson = 4 };

ExitStatus exit_status(Error::Kind kind);

// The options that every command has, and the output that follows from them.
struct Console {
  std::string folder = ".";  // -C: where the search for the workspace starts.
  bool json = false;
  std::string server;
  std::string token_file;
  std::string ca;

  // Prints a command's one result on standard output: the document under --json, else what `text` returns.
  void result(const Json& document, const std::function<std::string()>& text) const;
};

// Standard output as it is, and a line on standard error.
void print(std::string_view text);
void say(std::string_view line);

// Text from a device or a file, with the control characters that could drive a terminal spelt out.
std::string printable(std::string_view text);

// Rows as aligned columns.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace interlock::cli
