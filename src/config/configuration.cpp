#include "config/configuration.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "remote/text.hpp"

namespace interlock::config {
namespace {

constexpr std::size_t kMaxDepth = 32;

bool is_closing(const Words& words) {
  return words.size() == 1 && (words[0] == "end" || words[0] == "exit" || words[0].starts_with("exit-"));
}

}  // namespace

std::vector<TextLine> significant_lines(std::string_view text) {
  std::vector<TextLine> lines;
  for (const std::string_view line : remote::split(text, "\n")) {
    Words words = words_of(line);
    if (words.empty() || words[0].starts_with('!') || words[0].starts_with('#')) continue;
    lines.push_back({line.find_first_not_of(" \t"), std::move(words)});
  }
  return lines;
}

Configuration Configuration::parse(std::string_view text, const Patterns& noise) {
  Configuration configuration;
  std::vector<std::pair<std::size_t, Line>> open;
  for (const auto& [indent, words] : significant_lines(text)) {
    while (!open.empty() && open.back().first >= indent) open.pop_back();
    if (is_closing(words) || (open.empty() && noise.match(words))) continue;
    open.emplace_back(indent, line_in(open.empty() ? "" : open.back().second, joined(words)));
    configuration.add(open.back().second);
  }
  return configuration;
}

std::string Configuration::text() const {
  std::string text;
  std::string_view previous;
  for (const Line& line : lines_) {
    const Words path = remote::split(line, "\n");
    const Words last = remote::split(previous, "\n");
    for (std::size_t depth = std::ranges::mismatch(path, last).in1 - path.begin(); depth < path.size();
         ++depth) {
      text.append(depth, ' ').append(path[depth]).append(1, '\n');
    }
    previous = line;
  }
  return text;
}

void Configuration::add(std::string_view line) {
  if (line.empty() || has(line)) return;
  if (std::cmp_greater(std::ranges::count(line, '\n'), kMaxDepth)) {
    reject("the configuration nests sections more than {} deep", kMaxDepth);
  }
  add(section_of(line));
  index_.insert(lines_.emplace_back(line));
}

std::vector<std::string_view> Configuration::starting_with(std::string_view start) const {
  std::vector<std::string_view> found;
  for (auto at = index_.lower_bound(start); at != index_.end() && at->starts_with(start); ++at)
    found.emplace_back(*at);
  return found;
}

}  // namespace interlock::config
