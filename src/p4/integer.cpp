#include "p4/integer.hpp"

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cctype>

namespace interlock::p4 {

namespace mp = boost::multiprecision;

struct Integer::Big {
  mp::number<mp::cpp_int_backend<>, mp::et_off> value;
};

Integer Integer::narrow(__int128 value) {
  // The most negative value has a magnitude of 128 bits, so it is kept as all other such values are.
  if (value == static_cast<__int128>(static_cast<unsigned __int128>(1) << 127)) return of({value});
  Integer result;
  result.small_ = value;
  return result;
}

Integer Integer::of(Big big) {
  Integer result(big.value.sign());
  if (big.value.is_zero()) return result;
  if (const auto magnitude = abs(big.value); msb(magnitude) < 127) {
    result.small_ *= static_cast<__int128>(magnitude.convert_to<unsigned __int128>());
  } else {
    result.big_ = std::make_shared<const Big>(std::move(big));
  }
  return result;
}

Integer::Big Integer::widened() const { return big_ ? *big_ : Big{small_}; }

std::optional<Integer> Integer::parse(std::string_view digits, int base) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::optional<Integer> result;
  for (const unsigned char letter : digits) {
    if (letter == '_') continue;
    const std::size_t digit = kDigits.substr(0, base).find(static_cast<char>(std::tolower(letter)));
    if (digit == std::string_view::npos) return std::nullopt;
    result = result.value_or(0) * base + static_cast<std::int64_t>(digit);
  }
  return result;
}

std::optional<Integer> Integer::parse(std::string_view text) {
  if (text.size() > 2 && text[0] == '0') {
    for (const auto& [letter, base] : {std::pair{'x', 16}, {'o', 8}, {'b', 2}, {'d', 10}}) {
      if ((text[1] | 0x20) == letter) return parse(text.substr(2), base);
    }
  }
  return parse(text, 10);
}

Integer Integer::ones(std::int64_t width) { return (Integer(1) << width) - 1; }

std::int64_t Integer::bit_length() const {
  if (big_) return msb(abs(big_->value)) + 1;
  const auto magnitude = static_cast<unsigned __int128>(negative() ? -small_ : small_);
  const auto high = static_cast<std::uint64_t>(magnitude >> 64);
  return high != 0 ? 64 + std::bit_width(high) : std::bit_width(static_cast<std::uint64_t>(magnitude));
}

std::int64_t Integer::clamped() const {
  if (big_) return negative() ? INT64_MIN : INT64_MAX;
  return static_cast<std::int64_t>(std::clamp<__int128>(small_, INT64_MIN, INT64_MAX));
}

std::size_t Integer::hash() const {
  return big_ ? hash_value(big_->value) : static_cast<std::size_t>(small_ + (small_ >> 64) * 31);
}

std::string Integer::text() const { return widened().value.str(); }

Integer Integer::wrapped(std::int64_t width, bool is_signed) const {
  const Integer low =
      !big_ && width < 127 ? narrow(small_ & ((__int128{1} << width) - 1)) : *this & ones(width);
  return is_signed && width > 0 && low.bit_length() == width ? low - (Integer(1) << width) : low;
}

Integer Integer::operator+(const Integer& other) const {
  __int128 sum = 0;
  if (both_small(other) && !__builtin_add_overflow(small_, other.small_, &sum)) return narrow(sum);
  return of({widened().value + other.widened().value});
}

Integer Integer::operator-(const Integer& other) const {
  __int128 difference = 0;
  if (both_small(other) && !__builtin_sub_overflow(small_, other.small_, &difference))
    return narrow(difference);
  return of({widened().value - other.widened().value});
}

Integer Integer::operator*(const Integer& other) const {
  if (bit_length() + other.bit_length() < 127 && both_small(other)) return narrow(small_ * other.small_);
  return of({widened().value * other.widened().value});
}

Integer Integer::operator/(const Integer& other) const {
  return both_small(other) ? narrow(small_ / other.small_) : of({widened().value / other.widened().value});
}

Integer Integer::operator%(const Integer& other) const { return *this - *this / other * other; }

Integer Integer::operator&(const Integer& other) const {
  return both_small(other) ? narrow(small_ & other.small_) : of({widened().value & other.widened().value});
}

Integer Integer::operator|(const Integer& other) const { return *this + other - (*this & other); }

Integer Integer::operator^(const Integer& other) const { return (*this | other) - (*this & other); }

Integer Integer::operator<<(std::int64_t count) const {
  if (bit_length() + count < 127) return narrow(small_ << count);
  return of({widened().value << count});
}

Integer Integer::operator>>(std::int64_t count) const {
  if (!big_) return narrow(small_ >> std::min<std::int64_t>(count, 127));
  return negative() ? ~(~*this >> count) : of({big_->value >> std::min(count, bit_length())});
}

std::strong_ordering Integer::operator<=>(const Integer& other) const {
  return both_small(other) ? small_ <=> other.small_ : widened().value.compare(other.widened().value) <=> 0;
}

}  // namespace interlock::p4
