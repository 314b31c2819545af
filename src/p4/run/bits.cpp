#include "p4/run/bits.hpp"

#include <algorithm>

namespace interlock::p4 {
namespace {

constexpr std::int64_t kChunkBits = 56;  // Any such field lies within eight bytes.

}  // namespace

void BitWriter::append(const Integer& number, std::int64_t width) {
  if (width > kChunkBits) {
    append(number >> width / 2, width - width / 2);
    return append(number.wrapped(width / 2), width / 2);
  }
  const std::uint64_t bits = number.wrapped(width).clamped();
  while (width > 0) {
    if (size_ % 8 == 0) bytes_.push_back(0);
    const std::int64_t room = 8 - size_ % 8;
    const std::int64_t taken = std::min(room, width);
    width -= taken;
    bytes_.back() |= static_cast<char>(((bits >> width) & ((1U << taken) - 1)) << (room - taken));
    size_ += taken;
  }
}

void BitWriter::append(const Value& value, const Type& type) {
  if (type.is(Type::Kind::header) && !value.number) return;
  for (std::size_t i = 0; i < value.parts.size(); ++i) append(value.parts[i], type.part(i));
  if (value.parts.empty()) append(value.number, type.is(Type::Kind::varbit) ? value.length : type.max_bits);
}

Integer BitReader::read(std::int64_t width) {
  if (width > kChunkBits) {
    const Integer high = read(width - width / 2) << width / 2;
    return high + read(width / 2);
  }
  std::uint64_t bits = 0;
  const std::int64_t end = position_ + width;
  for (std::int64_t byte = position_ / 8; byte * 8 < end; ++byte)
    bits = bits << 8 | static_cast<unsigned char>(bytes_[byte]);
  position_ = end;
  return static_cast<std::int64_t>((bits >> (-end & 7)) & ((std::uint64_t{1} << width) - 1));
}

void BitReader::read(Value& value, const Type& type, std::int64_t varbit_width) {
  for (std::size_t i = 0; i < value.parts.size(); ++i) read(value.parts[i], type.part(i), varbit_width);
  if (type.is(Type::Kind::header)) {
    value.number = 1;
  } else if (type.is(Type::Kind::varbit)) {
    value.number = read(value.length = varbit_width);
  } else if (value.parts.empty()) {
    value.number = read(type.max_bits);
    if (type.underlying().is_signed) value.number = fitted(value.number, type);
  }
}

}  // namespace interlock::p4
