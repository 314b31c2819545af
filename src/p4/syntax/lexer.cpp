#include "p4/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace interlock::p4 {
namespace {

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"_",        "abstract", "action",     "bit",       "bool",         "break",  "const",
     "continue", "control",  "default",    "else",      "enum",         "error",  "exit",
     "extern",   "false",    "for",        "header",    "header_union", "if",     "in",
     "inout",    "int",      "match_kind", "out",       "package",      "parser", "return",
     "select",   "string",   "struct",     "switch",    "table",        "this",   "transition",
     "true",     "tuple",    "typedef",    "value_set", "varbit",       "void"});
static_assert(std::ranges::is_sorted(kKeywords));

// Longer symbols come before their prefixes.
constexpr auto kSymbols = std::to_array<std::string_view>(
    {"|+|=", "|-|=", "|+|", "|-|", "&&&", "...", "<<=", "{#}", "<<", "&&", "||", "==", "!=",
     ">=",   "<=",   "++",  "..",  "+=",  "-=",  "*=",  "/=",  "%=", "&=", "|=", "^="});

bool in_word(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

// The length of the spaces, comment or preprocessor line at the start of `rest`.
std::size_t blank_length(std::string_view rest, bool starts_line) {
  if (std::isspace(static_cast<unsigned char>(rest[0])) != 0) return 1;
  const bool marker =
      starts_line && rest.starts_with("# ") && rest.size() > 2 && rest[2] >= '0' && rest[2] <= '9';
  if (marker || rest.starts_with("//") || rest.starts_with("#pragma") ||
      (rest.starts_with("@pragma") && rest.size() > 7 && !in_word(rest[7]))) {
    return std::min(rest.find('\n'), rest.size());
  }
  if (rest.starts_with("/*")) return std::min(rest.find("*/", 2), rest.size() - 2) + 2;
  return 0;
}

Token string_at(const Source& source, Position at) {
  const std::string_view rest = source.text().substr(at);
  for (std::size_t end = 1; end < rest.size(); ++end) {
    if (rest[end] == '"') return {Token::Kind::string, at, rest.substr(0, end + 1)};
    if (rest[end] == '\\') ++end;
    // The preprocessor may put a line marker, with its quotes, inside a string of many lines.
    else if (rest[end] == '\n' && rest.substr(end + 1).starts_with("# "))
      end += blank_length(rest.substr(end + 1), true);
  }
  source.reject(at, "this string is never closed");
}

Token token_at(const Source& source, Position at) {
  const std::string_view rest = source.text().substr(at);
  if (rest[0] == '"') return string_at(source, at);
  if (in_word(rest[0])) {
    const std::string_view word(rest.begin(), std::ranges::find_if_not(rest, in_word));
    if (word[0] <= '9') return {Token::Kind::number, at, word};
    return {std::ranges::binary_search(kKeywords, word) ? Token::Kind::keyword : Token::Kind::word, at, word};
  }
  const auto* symbol = std::ranges::find_if(kSymbols, [&](std::string_view candidate) {
    return rest[0] == candidate[0] && rest.starts_with(candidate);
  });
  return {Token::Kind::symbol, at, rest.substr(0, symbol == kSymbols.end() ? 1 : symbol->size())};
}

}  // namespace

std::vector<Token> tokenize(const Source& source) {
  const std::string_view text = source.text();
  std::vector<Token> tokens;
  Position last_end = 0;
  for (Position at = 0; at < text.size();) {
    if (const std::size_t blank = blank_length(text.substr(at), at == 0 || text[at - 1] == '\n')) {
      at += blank;
    } else {
      tokens.push_back(token_at(source, at));
      last_end = at += tokens.back().text.size();
    }
  }
  tokens.push_back({Token::Kind::end, last_end, {}});
  return tokens;
}

}  // namespace interlock::p4
