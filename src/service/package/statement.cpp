#include "service/package/statement.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace interlock::service {
namespace {

constexpr int kMaxStatementDepth = 200;

class YangReader {
 public:
  YangReader(std::string_view text, std::string_view file) : text_(text), file_(file) {}

  ParsedYang read() {
    parsed_.top = statement(0);
    if (parsed_.top.keyword != "module" && parsed_.top.keyword != "submodule") {
      reject_at(file_, text_, parsed_.top.start, "expected a module or a submodule");
    }
    if (peek() != '\0') fault("there is more after the end of the module");
    return std::move(parsed_);
  }

 private:
  [[noreturn]] void fault(std::string_view message) const { reject_at(file_, text_, at_, message); }

  // The next character that is neither white space nor comment.
  char peek() {
    while (true) {
      at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size());
      const std::string_view opening = text_.substr(at_, 2);
      if (opening != "//" && opening != "/*") return opening.empty() ? '\0' : opening[0];
      const std::size_t end = text_.find(opening == "//" ? "\n" : "*/", at_ + 2);
      if (end == std::string_view::npos && opening == "/*") fault("this comment is not closed");
      at_ = end == std::string_view::npos ? text_.size() : end + (opening == "//" ? 1 : 2);
    }
  }

  bool take(char c) { return peek() == c && ++at_ > 0; }

  std::string word() {
    const std::size_t start = at_;
    at_ = std::min(text_.find_first_of(" \t\r\n;{}\"", at_), text_.size());
    return std::string(text_.substr(start, at_ - start));
  }

  void add_quoted(std::string& value) {
    const char quote = peek();
    if (quote != '"' && quote != '\'') fault("expected text in quotes");
    const std::size_t start = at_;
    for (++at_; at_ < text_.size() && text_[at_] != quote; ++at_) {
      const bool backslash = quote == '"' && text_[at_] == '\\' && at_ + 1 < text_.size();
      const std::size_t escape =
          backslash ? std::string_view("nt\"\\").find(text_[at_ + 1]) : std::string_view::npos;
      if (backslash && escape == std::string_view::npos) parsed_.bare_backslashes.push_back(at_);
      value += escape == std::string_view::npos ? text_[at_] : "\n\t\"\\"[escape];
      if (escape != std::string_view::npos) ++at_;
    }
    if (at_++ == text_.size()) reject_at(file_, text_, start, "this quote is not closed");
  }

  Statement statement(int depth) {
    peek();
    if (depth > kMaxStatementDepth) fault("statements are nested too deeply");
    line_ += std::ranges::count(text_.substr(counted_, at_ - counted_), '\n');
    counted_ = at_;
    Statement read = {.line = line_, .start = at_};
    read.keyword = word();
    if (read.keyword.find("\u00A0") != std::string::npos)
      reject_at(file_, text_, read.start, "there is a no-break space here, where YANG needs a plain one");
    if (read.keyword.empty())
      fault(at_ == text_.size() ? "the file ends where a statement or } is expected"
                                : "expected a statement");
    if (peek() == '"' || peek() == '\'') {
      do add_quoted(read.argument);
      while (take('+'));
    } else {
      read.argument = word();
    }
    const std::size_t after = at_;
    if (take('{')) {
      while (!take('}')) read.children.push_back(statement(depth + 1));
    } else if (!take(';')) {
      reject_at(file_, text_, after, "expected ; or {");
    }
    read.end = at_;
    return read;
  }

  std::string_view text_;
  std::string_view file_;
  std::size_t at_ = 0;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
  ParsedYang parsed_;
};

}  // namespace

const Statement* Statement::find(std::string_view child_keyword) const {
  const auto found = std::ranges::find(children, child_keyword, &Statement::keyword);
  return found == children.end() ? nullptr : &*found;
}

ParsedYang parse_yang(std::string_view text, std::string_view file) { return YangReader(text, file).read(); }

}  // namespace interlock::service
