#include "region/character.hpp"

#include <array>
#include <bit>

namespace interlock::region {
namespace {

constexpr char32_t kStrayByte = 0xDC00;  // Surrogates, which valid text never holds.
constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};

// The character of two to four bytes that is all of `bytes`, or zero.
char32_t decode_sequence(std::string_view bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  if (static_cast<std::size_t>(std::countl_one(lead)) != bytes.size()) return 0;
  char32_t character = lead & (0x7FU >> bytes.size());
  for (const char byte : bytes.substr(1)) {
    if ((byte & 0xC0) != 0x80) return 0;
    character = character << 6 | (byte & 0x3F);
  }
  const bool surrogate = character >= 0xD800 && character <= 0xDFFF;
  return character < kLeastOfLength[bytes.size()] || character > kLastCharacter || surrogate ? 0 : character;
}

}  // namespace

char32_t take_wide_character(std::string_view& text, Direction direction) {
  const bool forward = direction == Direction::forward;
  const auto end_of = [&](std::size_t length) {
    return text.substr(forward ? 0 : text.size() - length, length);
  };
  char32_t character = kStrayByte + static_cast<unsigned char>(end_of(1).front());
  std::size_t taken = 1;
  for (std::size_t length = 2; length <= 4 && length <= text.size(); ++length) {
    if (const char32_t decoded = decode_sequence(end_of(length))) {
      character = decoded;
      taken = length;
    }
  }
  forward ? text.remove_prefix(taken) : text.remove_suffix(taken);
  return character;
}

void append_character(std::string& text, char32_t character) {
  if (character < 0x80 || (character >= kStrayByte + 0x80 && character <= kStrayByte + 0xFF)) {
    text += static_cast<char>(character);
    return;
  }
  int rest = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
  text += static_cast<char>(0xFF80U >> rest | character >> 6 * rest);
  while (rest-- > 0) text += static_cast<char>(0x80 | (character >> 6 * rest & 0x3F));
}

}  // namespace interlock::region
