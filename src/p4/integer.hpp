#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace interlock::p4 {

// A whole number of any size. Bit operations see it in two's complement. Up to 127 bits allocate nothing.
class Integer {
 public:
  Integer(std::int64_t value = 0) : small_(value) {}

  // Nothing unless `digits` are all digits of `base` or underscores, with at least one digit.
  static std::optional<Integer> parse(std::string_view digits, int base);

  // Decimal, or with one of the prefixes 0x, 0o, 0b and 0d.
  static std::optional<Integer> parse(std::string_view text);

  static Integer ones(std::int64_t width);

  explicit operator bool() const { return big_ || small_ != 0; }
  bool negative() const { return small_ < 0; }
  std::int64_t bit_length() const;  // Of the magnitude.
  std::int64_t clamped() const;     // The nearest value that fits.
  std::size_t hash() const;
  std::string text() const;

  // The value that the low `width` bits stand for.
  Integer wrapped(std::int64_t width, bool is_signed = false) const;

  Integer operator+(const Integer& other) const;
  Integer operator-(const Integer& other) const;
  Integer operator*(const Integer& other) const;
  Integer operator/(const Integer& other) const;  // `other` must not be zero.
  Integer operator%(const Integer& other) const;
  Integer operator&(const Integer& other) const;
  Integer operator|(const Integer& other) const;
  Integer operator^(const Integer& other) const;
  Integer operator~() const { return Integer(-1) - *this; }
  Integer operator<<(std::int64_t count) const;
  Integer operator>>(std::int64_t count) const;
  std::strong_ordering operator<=>(const Integer& other) const;
  bool operator==(const Integer& other) const { return (*this <=> other) == 0; }

 private:
  struct Big;
  static Integer narrow(__int128 value);
  static Integer of(Big big);
  Big widened() const;
  bool both_small(const Integer& other) const { return !big_ && !other.big_; }

  __int128 small_;  // With `big_`, only the sign.
  std::shared_ptr<const Big> big_;
};

}  // namespace interlock::p4
