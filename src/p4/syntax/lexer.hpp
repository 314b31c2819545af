#pragma once

#include <string_view>
#include <vector>

#include "p4/syntax/source.hpp"

namespace interlock::p4 {

struct Token {
  // A `keyword` is reserved. Words such as `key` and `state`, which may also be names, are `word`s.
  enum class Kind : std::uint8_t { word, keyword, number, string, symbol, end };

  Kind kind;
  Position at;
  std::string_view text;  // A string keeps its quotes.
};

// The last token is `end`. ">>" comes as two tokens, since it may close two lists of type arguments.
std::vector<Token> tokenize(const Source& source);

}  // namespace interlock::p4
