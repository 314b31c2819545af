#pragma once

#include <string>
#include <string_view>

#include "p4/value.hpp"

// Values as they lie in a packet: the most significant bit first, with no padding.
namespace interlock::p4 {

class BitWriter {
 public:
  void append(const Integer& number, std::int64_t width);

  // All fields in order, but for those of headers that are not valid.
  void append(const Value& value, const Type& type);

  std::int64_t size() const { return size_; }
  const std::string& bytes() const { return bytes_; }  // The last is filled up with zeroes.

 private:
  std::string bytes_;
  std::int64_t size_ = 0;
};

// The caller checks that enough bits are left.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes = {}) : bytes_(bytes) {}

  std::int64_t left() const { return 8 * std::ssize(bytes_) - position_; }
  std::string_view whole() const { return bytes_; }
  std::string_view rest() const { return bytes_.substr((position_ + 7) / 8); }
  void skip(std::int64_t bits) { position_ += bits; }
  Integer read(std::int64_t width);

  // Fills a value that has the shape of `type`, and makes its headers valid.
  void read(Value& value, const Type& type, std::int64_t varbit_width);

 private:
  std::string_view bytes_;
  std::int64_t position_ = 0;
};

}  // namespace interlock::p4
