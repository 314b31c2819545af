#include "region/syntax.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/error.hpp"

namespace interlock::region {
namespace {

using Ranges = std::vector<Range>;

Ranges merged(Ranges ranges) {
  std::ranges::sort(ranges, {}, &Range::low);
  Ranges result;
  for (const Range& range : ranges) {
    if (!result.empty() && range.low <= result.back().high + 1) {
      result.back().high = std::max(result.back().high, range.high);
    } else {
      result.push_back(range);
    }
  }
  return result;
}

Ranges complement(const Ranges& ranges) {
  Ranges result;
  char32_t next = 0;
  for (const Range& range : ranges) {
    if (range.low > next) result.push_back({next, range.low - 1});
    next = range.high + 1;
  }
  if (next <= kLastCharacter) result.push_back({next, kLastCharacter});
  return result;
}

Ranges only(char32_t character) { return {{character, character}}; }

Ranges shorthand(char32_t letter) {
  if (letter == 'd') return {{'0', '9'}};
  if (letter == 's') return {{'\t', '\r'}, {' ', ' '}};
  return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}, {0xC0, kLastCharacter}};
}

class Parser {
 public:
  explicit Parser(std::string_view pattern) : pattern_(pattern), rest_(pattern) {}

  Syntax whole() {
    Syntax syntax = choice(0);
    if (!rest_.empty()) fault(here(), "this ) closes no group");
    check_anchors(syntax, true, true);
    return syntax;
  }

 private:
  std::size_t here() const { return pattern_.size() - rest_.size(); }

  [[noreturn]] void fault(std::size_t offset, std::string_view message) const {
    reject_at("pattern", pattern_, offset, message);
  }

  bool accept(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  static Syntax unwrapped(Syntax group) {
    return group.parts.size() == 1 ? std::move(group.parts.front()) : std::move(group);
  }

  Syntax choice(int depth) {
    Syntax choice{.kind = Syntax::Kind::choice};
    do {
      Syntax sequence;
      while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
        sequence.parts.push_back(repeated(atom(depth)));
      }
      choice.parts.push_back(unwrapped(std::move(sequence)));
    } while (accept("|"));
    return unwrapped(std::move(choice));
  }

  Syntax repeated(Syntax atom) {
    std::optional<Syntax> repeat = quantifier();
    if (!repeat) return atom;
    accept("?");  // Laziness does not change what matches.
    if (const std::size_t at = here(); quantifier()) fault(at, "a repeat cannot follow a repeat");
    repeat->parts.push_back(std::move(atom));
    return std::move(*repeat);
  }

  std::optional<Syntax> quantifier() {
    const auto repeat = [](int least, int most) {
      return Syntax{.kind = Syntax::Kind::repeat, .least = least, .most = most};
    };
    if (accept("*")) return repeat(0, Syntax::kUnbounded);
    if (accept("+")) return repeat(1, Syntax::kUnbounded);
    if (accept("?")) return repeat(0, 1);
    const std::size_t start = here();
    if (!accept("{")) return std::nullopt;
    const std::optional<int> least = count();
    const bool comma = accept(",");
    const std::optional<int> most = comma ? count() : least;
    if (!(least || comma) || !accept("}")) {
      rest_ = pattern_.substr(start);  // As in Python, such a brace stands for itself.
      return std::nullopt;
    }
    if (std::max(least, most) > kMaxRepeat) fault(start, fmt::format("a count is at most {}", kMaxRepeat));
    if (most && least > most) fault(start, "the least count is above the greatest");
    return repeat(least.value_or(0), most.value_or(Syntax::kUnbounded));
  }

  std::optional<int> count() {
    std::optional<int> value;
    for (; !rest_.empty() && rest_.front() >= '0' && rest_.front() <= '9'; rest_.remove_prefix(1)) {
      value = std::min(value.value_or(0) * 10 + (rest_.front() - '0'), kMaxRepeat + 1);
    }
    return value;
  }

  Syntax atom(int depth) {
    const std::size_t start = here();
    if (quantifier()) fault(start, "there is nothing to repeat");
    if (accept("(")) return group(start, depth + 1);
    if (accept("^") || accept("\\A")) return {.kind = Syntax::Kind::start, .offset = start};
    if (accept("$") || accept("\\Z")) return {.kind = Syntax::Kind::end, .offset = start};
    return {.kind = Syntax::Kind::character,
            .ranges = accept(".")   ? complement({})
                      : accept("[") ? bracket(start)
                                    : member()};
  }

  Syntax group(std::size_t start, int depth) {
    if (depth > kMaxNesting) fault(start, fmt::format("groups nest at most {} deep", kMaxNesting));
    if (accept("?=") || accept("?!") || accept("?<=") || accept("?<!")) {
      fault(start, "look-ahead and look-behind are not supported");
    }
    if (accept("?P<")) {
      rest_.remove_prefix(std::min(rest_.find('>'), rest_.size()));
      if (!accept(">")) fault(start, "the group's name has no closing >");
    } else if (!accept("?:") && accept("?")) {
      fault(start, "flags and other extensions are not supported; for either case of a letter write [Aa]");
    }
    Syntax inside = choice(depth);
    if (!accept(")")) fault(start, "this ( is never closed");
    return inside;
  }

  Ranges bracket(std::size_t start) {
    const bool negated = accept("^");
    Ranges ranges;
    do {
      if (rest_.empty()) fault(start, "this [ is never closed");
      if (rest_.starts_with("[:")) fault(here(), R"(POSIX classes are not supported; write \d, \w or [a-z])");
      const Ranges item = bracket_item();
      ranges.insert(ranges.end(), item.begin(), item.end());
    } while (!accept("]"));
    ranges = merged(std::move(ranges));
    if (negated) ranges = complement(ranges);
    if (ranges.empty()) fault(start, "this class matches no character");
    return ranges;
  }

  Ranges bracket_item() {
    const std::size_t start = here();
    Ranges low = member();
    if (rest_.size() < 2 || rest_.starts_with("-]") || !accept("-")) return low;
    const Ranges high = member();
    const auto single = [](const Ranges& ranges) { return ranges.front().low == ranges.back().high; };
    if (!single(low) || !single(high)) fault(start, "a range needs one character at each end");
    if (low.front().low > high.front().low) fault(start, "this range runs backwards");
    return {{low.front().low, high.front().low}};
  }

  // A character or an escape.
  Ranges member() {
    const std::size_t start = here();
    if (!accept("\\")) return only(take_character(rest_));
    if (rest_.empty()) fault(start, "the pattern ends in a backslash");
    const char32_t letter = take_character(rest_);
    if (letter >= 0x80 || std::isalnum(static_cast<int>(letter)) == 0) return only(letter);
    if (letter == 'd' || letter == 's' || letter == 'w') return shorthand(letter);
    if (letter == 'D' || letter == 'S' || letter == 'W') return complement(shorthand(letter - 'A' + 'a'));
    if (letter == 'x' || letter == 'u' || letter == 'U') {
      return only(hexadecimal(start, letter == 'x' ? 2 : letter == 'u' ? 4 : 8));
    }
    if (const auto control = std::u32string_view(U"tnvfr").find(letter);
        control != std::u32string_view::npos) {
      return only('\t' + control);
    }
    fault(start, letter <= '9' ? "back-references are not supported" : "this escape is not supported");
  }

  char32_t hexadecimal(std::size_t start, std::size_t length) {
    const std::string_view digits = rest_.substr(0, length);
    std::uint32_t value = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16).ptr;
    if (static_cast<std::size_t>(end - digits.data()) != length || value > kLastCharacter) {
      fault(start, fmt::format("this escape needs a character's code in {} hexadecimal digits", length));
    }
    rest_.remove_prefix(length);
    return value;
  }

  // The whole name must match anyway, so an anchor at its edge says nothing, and one elsewhere is a mistake.
  void check_anchors(const Syntax& syntax, bool first, bool last) const {
    if (syntax.kind == Syntax::Kind::start && !first)
      fault(syntax.offset, R"(^ must come first; \^ is the sign)");
    if (syntax.kind == Syntax::Kind::end && !last)
      fault(syntax.offset, R"($ must come last; \$ is the sign)");
    const bool loops = syntax.kind == Syntax::Kind::repeat && syntax.most != 1;
    const bool ordered = syntax.kind == Syntax::Kind::sequence;
    for (const Syntax& part : syntax.parts) {
      check_anchors(part, first && !loops && (!ordered || &part == &syntax.parts.front()),
                    last && !loops && (!ordered || &part == &syntax.parts.back()));
    }
  }

  std::string_view pattern_;
  std::string_view rest_;
};

}  // namespace

Syntax parse(std::string_view pattern) {
  if (pattern.size() > kMaxPatternSize) {
    reject("the pattern has {} bytes and the limit is {}; give a list of names", pattern.size(),
           kMaxPatternSize);
  }
  return Parser(pattern).whole();
}

}  // namespace interlock::region
