#include "config/line.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "remote/text.hpp"

namespace interlock::config {

Line line_in(std::string_view section, std::string_view text) {
  Line line;
  line.reserve(section.size() + 1 + text.size());
  return line.append(section).append(section.empty() ? 0 : 1, '\n').append(text);
}

std::string_view text_of(std::string_view line) { return line.substr(line.rfind('\n') + 1); }

std::string_view section_of(std::string_view line) {
  const std::size_t end = line.rfind('\n');
  return line.substr(0, end == std::string_view::npos ? 0 : end);
}

Words words_of(std::string_view text) { return remote::split(text, " \t\r\n"); }

std::string joined(std::span<const std::string_view> words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? 0 : 1, ' ').append(word);
  return text;
}

Words command_of(std::string_view line) { return words_of(text_of(line).substr(is_negated(line) ? 3 : 0)); }

std::string label(std::string_view line) {
  return fmt::to_string(fmt::join(remote::split(line, "\n"), " > "));
}

Patterns::Patterns(std::initializer_list<std::string_view> literals) {
  for (const std::string_view literal : literals) {
    std::vector<Words> pattern;
    for (const std::string_view word : words_of(literal)) pattern.push_back(remote::split(word, "|"));
    for (const std::string_view first : pattern.at(0)) patterns_[first].push_back(pattern);
  }
}

std::optional<Words> Patterns::name(const Words& command) const {
  const auto candidates = command.empty() ? patterns_.end() : patterns_.find(command[0]);
  if (candidates == patterns_.end()) return std::nullopt;
  for (const auto& pattern : candidates->second) {
    const auto fits = [&](std::size_t at) {
      const Words& choices = pattern[at];
      if (choices[0] == "$") return at == command.size();
      return at < command.size() &&
             (choices[0] == "*" || choices[0] == "_" || std::ranges::count(choices, command[at]) > 0);
    };
    std::size_t fitted = 0;
    while (fitted < pattern.size() && fits(fitted)) ++fitted;
    if (fitted < pattern.size()) continue;
    Words name;
    for (std::size_t at = 0; at < std::min(fitted, command.size()); ++at) {
      if (pattern[at][0] != "_") name.push_back(command[at]);
    }
    return name;
  }
  return std::nullopt;
}

}  // namespace interlock::config
