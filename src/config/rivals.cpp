#include "config/rivals.hpp"

namespace interlock::config {

std::vector<std::string_view> Rivals::of(std::string_view line) const {
  const std::string_view section = section_of(line);
  const std::string first_word(command_of(line).at(0));
  for (const Line& start : {line_in(section, first_word), line_in(section, "no " + first_word)}) {
    if (!indexed_.insert(start).second) continue;
    for (const std::string_view other : configuration_.starting_with(start)) {
      const bool same_word = other.size() == start.size() || other[start.size()] == ' ';
      if (same_word && section_of(other) == section) by_key_[dialect_.key(other)].push_back(other);
    }
  }
  const auto found = by_key_.find(dialect_.key(line));
  if (found == by_key_.end()) return {};
  std::vector<std::string_view> rivals = found->second;
  std::erase(rivals, line);
  return rivals;
}

}  // namespace interlock::config
