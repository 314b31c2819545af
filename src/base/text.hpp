#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

namespace interlock {

struct TextHash {
  using is_transparent = void;

  // Not noexcept, which makes libstdc++ keep each key's hash instead of reading the key again in every
  // search.
  std::size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
};

// Hashed containers of strings that can be searched with a string_view.
template <typename T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;
using TextSet = std::unordered_set<std::string, TextHash, std::equal_to<>>;

inline void sort_distinct(std::vector<std::string>& texts) {
  if (!std::ranges::is_sorted(texts)) std::ranges::sort(texts);
  texts.erase(std::unique(texts.begin(), texts.end()), texts.end());
}

// "1 device", "2 devices".
inline std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

// "a, b, c and 7 more".
template <typename Range>
std::string list_some(const Range& items, std::size_t most = 5) {
  const std::size_t shown = std::min(most, std::size(items));
  std::string text = fmt::to_string(fmt::join(items.begin(), std::next(items.begin(), shown), ", "));
  if (shown < std::size(items)) text += fmt::format(" and {} more", std::size(items) - shown);
  return text;
}

}  // namespace interlock
