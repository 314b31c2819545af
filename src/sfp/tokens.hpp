#pragma once

#include <string_view>

#include "sfp/program.hpp"

namespace interlock::sfp {

struct Token {
  enum class Type { end, word, path, number, string, sign };

  Type type = Type::end;
  std::string_view text;
};

// One file as tokens, with one of lookahead. What is not as expected is an `input` error with a caret.
class Tokens {
 public:
  Tokens(Program& program, std::uint32_t file);

  const Token& peek() const { return current_; }
  const Token& second() const { return next_; }
  Token take();

  bool at(std::string_view text) const { return current_.text == text; }
  bool accept(std::string_view text);
  void expect(std::string_view text);

  Name name();
  std::string_view string();
  std::int64_t count();

  // The next token's place, and the span from `start` to the last token taken.
  Place place() const { return place_of(current_.text); }
  Place since(Place start) const { return {file_, start.begin, taken_}; }

  [[noreturn]] void expected(std::string_view what) const;

 private:
  Place place_of(std::string_view text) const;
  void skip_blanks();
  std::size_t string_end(std::size_t quote) const;
  std::size_t word_end(std::size_t from) const;
  std::size_t path_end() const;
  std::size_t number_end() const;
  char byte(std::size_t at) const { return at < text_.size() ? text_[at] : '\0'; }
  Token scan();

  Program& program_;
  std::uint32_t file_;
  std::string_view text_;
  std::size_t cursor_ = 0;
  std::uint32_t taken_ = 0;
  Token current_;
  Token next_;
};

}  // namespace interlock::sfp
