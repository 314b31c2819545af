#include "sfp/tokens.hpp"

#include <fmt/format.h>

#include <charconv>
#include <utility>

namespace interlock::sfp {
namespace {

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool is_letter(char byte) { return ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z') || byte == '_'; }

}  // namespace

Tokens::Tokens(Program& program, std::uint32_t file)
    : program_(program), file_(file), text_(program.source(file)) {
  current_ = scan();
  next_ = scan();
}

Token Tokens::take() {
  taken_ = place().end;
  return std::exchange(current_, std::exchange(next_, scan()));
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) expected(fmt::format("`{}`", text));
}

Name Tokens::name() {
  if (current_.type != Token::Type::word) expected("a name");
  return program_.name(take().text);
}

std::string_view Tokens::string() {
  if (current_.type != Token::Type::string) expected("a string in double quotes");
  const std::string_view quoted = take().text;
  return quoted.substr(1, quoted.size() - 2);
}

std::int64_t Tokens::count() {
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(current_.text.begin(), current_.text.end(), number);
  if (error != std::errc() || end != current_.text.end()) expected("a count");
  take();
  return number;
}

void Tokens::expected(std::string_view what) const {
  const bool ended = current_.type == Token::Type::end;
  program_.reject(place(),
                  fmt::format("expected {}, found {}", what,
                              ended ? "the end of the file" : fmt::format("`{:.60}`", current_.text)));
}

Place Tokens::place_of(std::string_view text) const {
  const std::uint32_t begin = text.data() - text_.data();
  return {file_, begin, static_cast<std::uint32_t>(begin + text.size())};
}

void Tokens::skip_blanks() {
  while (true) {
    const char first = byte(cursor_);
    if (first == ' ' || (first >= '\t' && first <= '\r')) {
      ++cursor_;
    } else if (first == '\xC2' && byte(cursor_ + 1) == '\xA0') {  // A no-break space.
      cursor_ += 2;
    } else if (first == '/' && byte(cursor_ + 1) == '/') {
      cursor_ = std::min(text_.find_first_of("\r\n", cursor_), text_.size());
    } else if (first == '/' && byte(cursor_ + 1) == '*') {
      const std::size_t close = text_.find("*/", cursor_ + 2);
      if (close == text_.npos) program_.reject(place_of(text_.substr(cursor_)), "this comment never ends");
      cursor_ = close + 2;
    } else {
      return;
    }
  }
}

std::size_t Tokens::string_end(std::size_t quote) const {
  const std::size_t close = text_.find_first_of("\"\n", quote + 1);
  if (byte(close) != '"')
    program_.reject(place_of(text_.substr(quote)), "this string does not end on its line");
  return close + 1;
}

std::size_t Tokens::word_end(std::size_t from) const {
  while (is_letter(byte(from)) || is_digit(byte(from))) ++from;
  return from;
}

std::size_t Tokens::path_end() const {
  std::size_t end = cursor_;
  do {
    ++end;
    if (byte(end) != '"' && !is_letter(byte(end)))
      program_.reject(place_of(text_.substr(end)), "expected a name");
    end = byte(end) == '"' ? string_end(end) : word_end(end);
  } while (byte(end) == '.');
  return end;
}

std::size_t Tokens::number_end() const {
  std::size_t end = cursor_ + 1;
  while (is_digit(byte(end)) || (byte(end) == '.' && is_digit(byte(end + 1)))) ++end;
  return end;
}

Token Tokens::scan() {
  skip_blanks();
  const auto up_to = [&](std::size_t end, Token::Type type) {
    const std::size_t begin = std::exchange(cursor_, end);
    return Token{type, text_.substr(begin, end - begin)};
  };
  if (cursor_ == text_.size()) return up_to(cursor_, Token::Type::end);
  const char first = text_[cursor_];
  const char second = byte(cursor_ + 1);
  if (is_letter(first)) return up_to(word_end(cursor_), Token::Type::word);
  if (first == '$') return up_to(path_end(), Token::Type::path);
  if (first == '"') return up_to(string_end(cursor_), Token::Type::string);
  if (is_digit(first) || (first == '-' && is_digit(second))) return up_to(number_end(), Token::Type::number);
  if (first == '#' && is_letter(second)) return up_to(word_end(cursor_ + 1), Token::Type::sign);
  if (std::string_view("<>=!").find(first) != text_.npos) {
    return up_to(cursor_ + (second == '=' ? 2 : 1), Token::Type::sign);
  }
  if (std::string_view("{}(),*%").find(first) == text_.npos) {
    program_.reject(place_of(text_.substr(cursor_)), "unexpected character");
  }
  return up_to(cursor_ + 1, Token::Type::sign);
}

}  // namespace interlock::sfp
