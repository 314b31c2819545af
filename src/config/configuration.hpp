#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "config/line.hpp"

namespace interlock::config {

using LineSet = std::set<Line, std::less<>>;

// Distinct lines in order. Each comes after the headers of its sections.
class Configuration {
 public:
  // Reads text whose indentation gives its sections, as a device shows it. Comments, closing lines such as
  // `exit`, and commands that match `noise` are left out.
  static Configuration parse(std::string_view text, const Patterns& noise = {});

  // What parse() reads back as the same lines.
  std::string text() const;

  // Adds the line, and any of its headers that are missing.
  void add(std::string_view line);

  bool has(std::string_view line) const { return index_.contains(line); }

  // Sorted. A section's lines are those at any depth in it.
  std::vector<std::string_view> starting_with(std::string_view start) const;
  std::vector<std::string_view> inside(std::string_view section) const {
    return starting_with(line_in(section, ""));
  }

  const std::vector<Line>& lines() const { return lines_; }

  // Order aside.
  bool operator==(const Configuration& other) const { return index_ == other.index_; }

 private:
  std::vector<Line> lines_;
  LineSet index_;
};

// A line of text that says something.
struct TextLine {
  std::size_t indent;
  Words words;
};

// Leaves out comments and empty lines.
std::vector<TextLine> significant_lines(std::string_view text);

}  // namespace interlock::config
