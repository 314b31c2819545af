#include <array>
#include <cctype>

#include "region/syntax.hpp"

namespace interlock::region {
namespace {

constexpr auto kIsOperator = [] {
  std::array<bool, 256> table{};
  for (const unsigned char c : std::string_view(R"(\.^$*+?{}[]()|)")) table[c] = true;
  return table;
}();

// If what this strips was escaped, a lone backslash is left at the end, and the caller gives up.
std::string_view without_wrapping(std::string_view pattern) {
  if (pattern.starts_with('^')) pattern.remove_prefix(1);
  if (pattern.ends_with('$')) pattern.remove_suffix(1);
  if (pattern.starts_with('(') && pattern.ends_with(')')) {
    pattern.remove_suffix(1);
    pattern.remove_prefix(pattern.starts_with("(?:") ? 3 : 1);
  }
  return pattern;
}

}  // namespace

std::optional<std::vector<std::string>> parse_literals(std::string_view pattern) {
  pattern = without_wrapping(pattern);
  std::vector<std::string> names;
  std::string name;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (!kIsOperator[static_cast<unsigned char>(pattern[i])]) {
      name += pattern[i];
    } else if (pattern[i] == '|') {
      names.push_back(name);
      name.clear();
    } else if (pattern[i] == '\\' && i + 1 < pattern.size() &&
               std::isalnum(static_cast<unsigned char>(pattern[i + 1])) == 0) {
      name += pattern[++i];
    } else {
      return std::nullopt;
    }
  }
  names.push_back(std::move(name));
  return names;
}

std::string escape(std::string_view name) {
  std::string pattern;
  for (const char c : name) {
    if (kIsOperator[static_cast<unsigned char>(c)]) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace interlock::region
