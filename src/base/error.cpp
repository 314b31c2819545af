#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace interlock {
namespace {

constexpr std::array<std::string_view, 7> kKindNames = {"failed", "input", "not-found",  "refused",
                                                        "retry",  "held",  "unavailable"};

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

}  // namespace

void reject_at(std::string_view file, std::string_view text, std::size_t offset, std::string_view message) {
  constexpr std::size_t kContext = 60;
  offset = std::min(offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  const std::size_t line_end = std::min(text.find_first_of("\r\n", offset), text.size());
  const std::size_t from = std::max(line_start, offset - std::min(offset, kContext));
  const std::size_t to = std::min(line_end, offset + kContext);
  reject("{}:{}:{}: {}\n  {}\n  {}^", file, std::ranges::count(before, '\n') + 1,
         std::ranges::count_if(before.substr(line_start), starts_character) + 1, message,
         text.substr(from, to - from),
         std::string(std::ranges::count_if(before.substr(from), starts_character), ' '));
}

void fail_system(std::string_view doing) {
  fail(Error::Kind::unavailable, "{}: {}", doing, std::generic_category().message(errno));
}

std::string_view name_of(Error::Kind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

Error::Kind error_kind_named(std::string_view name) {
  const auto* found = std::ranges::find(kKindNames, name);
  return found == kKindNames.end() ? Error::Kind::failed
                                   : static_cast<Error::Kind>(found - kKindNames.begin());
}

}  // namespace interlock
