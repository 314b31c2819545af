#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace interlock::service {

// A statement of a YANG file, with the place that libyang does not keep.
struct Statement {
  std::string keyword;
  std::string argument;
  std::vector<Statement> children;
  std::size_t line = 0;
  std::size_t start = 0;  // Its extent in the text.
  std::size_t end = 0;

  const Statement* find(std::string_view child_keyword) const;
};

struct ParsedYang {
  Statement top;
  std::vector<std::size_t> bare_backslashes;  // In double quotes, and escaping nothing. YANG 1.0 allows them.
};

// Throws an `input` error that points at the fault.
ParsedYang parse_yang(std::string_view text, std::string_view file);

}  // namespace interlock::service
