#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace interlock::config {

// A line of a configuration, after the headers of the sections that it lies in, with a line break after each.
// So "router bgp 1\nneighbor a shutdown" sorts right after its header "router bgp 1".
using Line = std::string;

using Words = std::vector<std::string_view>;

Line line_in(std::string_view section, std::string_view text);

// The line's own text, and the section that it lies in, which is empty at the top.
std::string_view text_of(std::string_view line);
std::string_view section_of(std::string_view line);

Words words_of(std::string_view text);
std::string joined(std::span<const std::string_view> words);

inline bool is_negated(std::string_view line) { return text_of(line).starts_with("no "); }

// The words of the line's own text, without a leading `no`.
Words command_of(std::string_view line);

// For people: "router bgp 1 > neighbor a shutdown".
std::string label(std::string_view line);

// Patterns for the first words of a command. In a pattern, `a|b` is either word, `*` is any word, `_` is any
// word that is a value rather than part of the setting's name, and `$` is the end. The first is no `*` or
// `_`.
class Patterns {
 public:
  Patterns() = default;
  Patterns(std::initializer_list<std::string_view> literals);

  // The words that the first fitting pattern covers, less its values.
  std::optional<Words> name(const Words& command) const;

  bool match(const Words& command) const { return name(command).has_value(); }

 private:
  // The choices for each word of each pattern, by the first word.
  std::unordered_map<std::string_view, std::vector<std::vector<Words>>> patterns_;
};

}  // namespace interlock::config
