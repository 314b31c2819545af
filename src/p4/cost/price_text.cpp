#include "p4/cost/price_text.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/limits.hpp"

namespace interlock::p4 {
namespace {

class PriceReader {
 public:
  PriceReader(std::string_view text, const Meanings& meanings) : rest_(text), meanings_(meanings) {}

  Polynomial whole() {
    Polynomial value = sum();
    if (!trimmed(rest_).empty()) reject("expected an operator before '{:.20}'", rest_);
    return value;
  }

 private:
  bool accept(char symbol) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(symbol)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(char symbol) {
    if (!accept(symbol)) reject("expected '{}' before '{:.20}'", symbol, rest_);
  }

  static double plain(const Polynomial& value) {
    if (!value.number()) reject("constants and `access` may only be added, or scaled by numbers and sizes");
    return *value.number();
  }

  Polynomial sum() {
    const Nested nested(depth_);
    if (nested.too_deep()) reject("nested more than {} deep", kMaxNesting);
    for (Polynomial value = product();;) {
      const double sign = accept('+') ? 1 : accept('-') ? -1 : 0;
      if (sign == 0) return value;
      value = value + product() * sign;
    }
  }

  Polynomial product() {
    for (Polynomial value = factor();;) {
      if (accept('*')) {
        const Polynomial other = factor();
        value = value.number() ? other * value : value * plain(other);
      } else if (accept('/')) {
        value = value * (1 / plain(factor()));
      } else {
        return value;
      }
    }
  }

  Polynomial factor() {
    if (accept('(')) {
      Polynomial value = sum();
      expect(')');
      return value;
    }
    if (rest_.empty()) reject("expected a number or a name, but the price ends");
    if (double number = 0; std::isalpha(static_cast<unsigned char>(rest_[0])) == 0) {
      const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
      if (error != std::errc()) reject("expected a number or a name before '{:.20}'", rest_);
      rest_ = {end, rest_.end()};
      return number;
    }
    const std::string_view name(rest_.begin(), std::ranges::find_if(rest_, [](unsigned char c) {
                                  return std::isalnum(c) == 0 && c != '_';
                                }));
    rest_.remove_prefix(name.size());
    if (accept('(')) return function(name);
    const auto found = meanings_.find(name);
    if (found == meanings_.end()) reject("'{}' is not a constant, a shorthand or a size", name);
    return found->second;
  }

  double function(std::string_view name) {
    double value = plain(sum());
    if (name == "min" || name == "max") {
      expect(',');
      const double other = plain(sum());
      value = name == "min" ? std::min(value, other) : std::max(value, other);
    } else if (name == "ceil" || name == "log2") {
      value = name == "ceil" ? std::ceil(value) : std::log2(value);
    } else {
      reject("'{}' is not one of the functions ceil, log2, min and max", name);
    }
    expect(')');
    return value;
  }

  std::string_view rest_;
  const Meanings& meanings_;
  int depth_ = 0;
};

}  // namespace

Polynomial evaluate_price(std::string_view text, const Meanings& meanings) {
  return PriceReader(text, meanings).whole();
}

}  // namespace interlock::p4
