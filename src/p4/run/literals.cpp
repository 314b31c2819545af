// Values as the control plane writes them.
#include <arpa/inet.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "p4/limits.hpp"
#include "p4/run/control_plane.hpp"

namespace interlock::p4 {
namespace {

std::optional<Integer> parse_address(const std::string& text) {
  std::array<char, 16> bytes{};
  for (const auto& [family, bits] : {std::pair(AF_INET, 32), std::pair(AF_INET6, 128)}) {
    if (inet_pton(family, text.c_str(), bytes.data()) == 1)
      return BitReader({bytes.data(), bytes.size()}).read(bits);
  }
  std::string digits = text;
  return text.size() == 17 && std::erase(digits, ':') == 5 ? Integer::parse(digits, 16) : std::nullopt;
}

// 0x12** and 0b1*0.
Pattern wildcards(std::string_view text, const Type& type) {
  std::string value(text);
  std::string unknown(text);
  for (std::size_t i = 2; i < text.size(); ++i) {
    if (text[i] == '*') value[i] = '0';
    if (text[i] != '_') unknown[i] = text[i] != '*' ? '0' : (text[1] | 0x20) == 'x' ? 'f' : '1';
  }
  const std::optional<Integer> mask = Integer::parse(unknown);
  if (!mask || ((text[1] | 0x20) != 'x' && (text[1] | 0x20) != 'b'))
    reject("'{:.60}': * stands for a digit after 0x or 0b", text);
  return {parse_value(value, type), ~*mask};
}

}  // namespace

Integer parse_value(std::string_view text, const Type& type) {
  text = trimmed(text);
  if (type.is(Type::Kind::enumeration)) {
    const auto member = std::ranges::find(type.decl->members, text, &Decl::name);
    if (member != type.decl->members.end()) return (*member)->value->constant->number;
  }
  if (text == "true" || text == "false") return text == "true" ? 1 : 0;
  const bool negative = text.starts_with('-');
  std::optional<Integer> number =
      std::ssize(text) < kMaxWidth / 4 ? Integer::parse(text.substr(negative ? 1 : 0)) : std::nullopt;
  if (!number) number = parse_address(std::string(text));
  if (!number) reject("'{:.60}' is not a number or an address", text);
  if (number->bit_length() > type.max_bits || (negative && !type.underlying().is_signed))
    reject("{:.60} does not fit in {}", text, text_of(type));
  return fitted(negative ? Integer(0) - *number : *number, type);
}

std::int64_t parse_count(std::string_view text) {
  const std::optional<Integer> number = text.size() < 40 ? Integer::parse(text) : std::nullopt;
  if (!number || number->bit_length() > 32) reject("expected a number, not '{:.60}'", text);
  return number->clamped();
}

Pattern parse_pattern(std::string_view text, const Type& type) {
  for (const std::string_view sign : {"&&&", "..", "->", "/"}) {
    const std::size_t at = text.find(sign);
    if (at == std::string_view::npos) continue;
    const Integer first = parse_value(text.substr(0, at), type);
    const std::string_view second = text.substr(at + sign.size());
    if (sign == "&&&") return {first, parse_value(second, type)};
    if (sign != "/") return {.value = first, .high = parse_value(second, type)};
    const std::int64_t length = parse_count(second);
    if (length > type.max_bits) reject("the prefix {} is longer than {}", text, text_of(type));
    return {first, ~Integer::ones(type.max_bits - length)};
  }
  return text.size() > 2 && text.find('*') != std::string_view::npos ? wildcards(text, type)
                                                                     : Pattern{parse_value(text, type)};
}

}  // namespace interlock::p4
