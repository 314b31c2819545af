#include "xpath/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <span>

#include "base/error.hpp"
#include "xpath/vocabulary.hpp"

namespace interlock::xpath {
namespace {

using Kind = Term::Kind;

constexpr int kMaxNesting = 400;

struct Operator {
  std::string_view spelling;
  Kind kind;
  int strength;
};

constexpr auto kOperators = std::to_array<Operator>({{"or", Kind::either, 1},
                                                     {"and", Kind::both, 2},
                                                     {"=", Kind::equal, 3},
                                                     {"!=", Kind::unequal, 3},
                                                     {"<=", Kind::at_most, 4},
                                                     {"<", Kind::less, 4},
                                                     {">=", Kind::at_least, 4},
                                                     {">", Kind::greater, 4},
                                                     {"+", Kind::plus, 5},
                                                     {"-", Kind::minus, 5},
                                                     {"*", Kind::times, 6},
                                                     {"div", Kind::divided, 6},
                                                     {"mod", Kind::modulo, 6},
                                                     {"|", Kind::united, 8}});
constexpr int kUnionStrength = 8;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool starts_name(char c) {
  return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_' || (c & 0x80) != 0;
}
bool continues_name(char c) { return starts_name(c) || is_digit(c) || c == '-' || c == '.'; }

Term combined(Kind kind, std::vector<Term> operands) {
  const bool contextual = std::ranges::any_of(operands, &Term::contextual);
  return {.kind = kind, .operands = std::move(operands), .contextual = contextual};
}

Term combined(Kind kind, Term operand) {
  std::vector<Term> operands;
  operands.push_back(std::move(operand));
  return combined(kind, std::move(operands));
}

class Parser {
 public:
  explicit Parser(const Expression& expression) : expression_(expression), text_(expression.text) {}

  Term whole() {
    Term term = binary(1);
    if (peek() != '\0') fault("expected an operator or the end");
    return term;
  }

 private:
  [[noreturn]] void fault(std::string_view message) const {
    std::string line(text_);
    std::ranges::replace_if(line, [](char c) { return c == '\n' || c == '\t' || c == '\r'; }, ' ');
    reject("{}: bad XPath: {}\n  {}\n  {:>{}}", expression_.where, message, line, '^', at_ + 1);
  }

  char ahead(std::size_t count) const { return at_ + count < text_.size() ? text_[at_ + count] : '\0'; }

  // Text that is copied from a web page has them, and they must not pass for part of a name.
  bool at_no_break_space() const { return ahead(0) == '\xC2' && ahead(1) == '\xA0'; }

  char peek() {
    while (std::isspace(static_cast<unsigned char>(ahead(0))) != 0 || at_no_break_space())
      at_ += at_no_break_space() ? 2 : 1;
    return ahead(0);
  }

  bool take(std::string_view word) {
    peek();
    if (!text_.substr(at_).starts_with(word)) return false;
    at_ += word.size();
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) fault(fmt::format("expected {}", word));
  }

  std::string_view name() {
    const std::size_t start = at_;
    if (starts_name(ahead(0))) {
      while (continues_name(ahead(0)) && !at_no_break_space()) ++at_;
    }
    return text_.substr(start, at_ - start);
  }

  const Operator* next_operator() {
    peek();
    const auto* found = std::ranges::find_if(kOperators, [&](const Operator& candidate) {
      return text_.substr(at_).starts_with(candidate.spelling) &&
             !(starts_name(candidate.spelling[0]) && starts_name(ahead(candidate.spelling.size())));
    });
    return found == kOperators.end() ? nullptr : found;
  }

  // A chain of operators nests as deeply as brackets do.
  Term binary(int weakest) {
    const int outer = nesting_;
    if (++nesting_ > kMaxNesting) fault("it is nested too deeply");
    Term left = take("-") ? combined(Kind::negated, binary(kUnionStrength)) : path();
    for (const Operator* next = next_operator(); next != nullptr && next->strength >= weakest;
         next = next_operator()) {
      at_ += next->spelling.size();
      ++nesting_;
      left = combined(next->kind, std::move(left));
      left.contextual |= left.operands.emplace_back(binary(next->strength + 1)).contextual;
    }
    nesting_ = outer;
    return left;
  }

  Term path() {
    std::optional<Term> start = primary();
    if (start && peek() != '[' && peek() != '/') return std::move(*start);
    Term term = {.kind = peek() == '/' ? Kind::absolute : Kind::relative};
    if (start) {
      term = combined(Kind::filtered, std::move(*start));
      term.predicates = predicates();
    } else if (term.kind == Kind::relative) {
      term.contextual = true;
      term.steps.push_back(step());
    }
    while (peek() == '/') {
      if (take("//")) {
        term.steps.push_back({.axis = Axis::descendant_or_self});
      } else if (take("/") && term.kind == Kind::absolute && term.steps.empty() && !starts_step()) {
        break;
      }
      term.steps.push_back(step());
    }
    return term;
  }

  bool starts_step() { return starts_name(peek()) || peek() == '.' || peek() == '*' || peek() == '@'; }

  std::vector<Term> predicates() {
    std::vector<Term> found;
    while (take("[")) {
      found.push_back(binary(1));
      expect("]");
    }
    return found;
  }

  Step step() {
    if (take("..")) return {.axis = Axis::parent, .predicates = predicates()};
    if (take(".")) return {.axis = Axis::self, .predicates = predicates()};
    Step step = {.axis = take("@") ? Axis::attribute : Axis::child};
    const std::size_t start = at_;
    if (const std::string_view axis = name(); take("::")) {
      if (!axis_named(axis)) fault(fmt::format("there is no axis named {}", axis));
      step.axis = *axis_named(axis);
    } else {
      at_ = start;
    }
    node_test(step);
    step.predicates = predicates();
    return step;
  }

  void node_test(Step& step) {
    step.test = Step::Test::element;
    if (take("*")) return;
    step.name = name();
    if (ahead(0) == ':' && !step.name.empty()) {
      ++at_;
      step.prefix = expression_.module_of(step.name);
      if (take("*")) return;
      step.name = name();
    }
    if (step.name.empty()) fault("expected a name or a value");
    step.test = Step::Test::name;
    if (!take("(")) return;
    if (!test_named(step.name)) fault("a function cannot be a step of a path");
    step.test = *test_named(step.name);
    if (peek() != ')') literal();
    expect(")");
  }

  Term literal() {
    const char quote = peek();
    const std::size_t end = text_.find(quote, at_ + 1);
    if ((quote != '"' && quote != '\'') || end == std::string_view::npos)
      fault("expected text in matching quotes");
    Term term = {.text = std::string(text_.substr(at_ + 1, end - at_ - 1))};
    at_ = end + 1;
    return term;
  }

  std::optional<Term> primary() {
    const char first = peek();
    if (first == '"' || first == '\'') return literal();
    if (is_digit(first) || (first == '.' && is_digit(ahead(1)))) {
      Term term = {.kind = Kind::number};
      at_ =
          std::from_chars(&text_[at_], text_.end(), term.number, std::chars_format::fixed).ptr - text_.data();
      return term;
    }
    if (take("$")) {
      Term term = {.kind = Kind::variable, .text = std::string(name())};
      if (term.text.empty()) fault("expected the name of a variable");
      return term;
    }
    if (!take("(")) return call();
    Term term = binary(1);
    expect(")");
    return term;
  }

  std::optional<Term> call() {
    const std::size_t start = at_;
    std::string_view called = name();
    if (ahead(0) == ':' && starts_name(ahead(1)) && take(":")) called = name();
    if (called.empty() || test_named(called) || !take("(")) {
      at_ = start;
      return std::nullopt;
    }
    std::vector<Term> arguments;
    while (!take(")")) {
      if (!arguments.empty() && !take(",")) fault("expected , or )");
      arguments.push_back(binary(1));
    }
    const Signature* signature = function_named(called);
    if (signature == nullptr || arguments.size() < signature->fewest || arguments.size() > signature->most) {
      at_ = start;
      fault(signature == nullptr ? fmt::format("there is no function named {}", called)
                                 : fmt::format("{} does not take {} arguments", called, arguments.size()));
    }
    Term term = combined(Kind::call, std::move(arguments));
    term.function = signature->function;
    term.contextual |= term.operands.empty() && term.function != Function::current;
    return term;
  }

  const Expression& expression_;
  std::string_view text_;
  std::size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace

Expression::Expression(std::string text, std::string where, Prefixes prefixes)
    : text(std::move(text)),
      where(std::move(where)),
      prefixes(std::move(prefixes)),
      term(Parser(*this).whole()) {}

std::string_view Expression::module_of(std::string_view prefix) const {
  if (!prefixes) return prefix;
  const auto found = prefixes->find(prefix);
  return found == prefixes->end() ? prefix : std::string_view(found->second);
}

}  // namespace interlock::xpath
