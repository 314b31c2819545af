#include "region/automaton.hpp"

#include <algorithm>
#include <queue>

namespace interlock::region {

Automaton Automaton::of_names(const std::vector<std::string>& names) {
  const auto next_character = [](std::string_view rest) -> std::int64_t {
    return rest.empty() ? -1 : static_cast<std::int64_t>(take_character(rest));
  };
  // A state is a run of names that began alike, each cut down to what is still to be read.
  std::vector<std::string_view> rests(names.begin(), names.end());
  std::queue<std::span<std::string_view>> runs;
  runs.emplace(rests);
  Automaton trie;
  for (; !runs.empty(); runs.pop()) {
    const std::span<std::string_view> run = runs.front();
    if (!std::ranges::is_sorted(run, {}, next_character)) std::ranges::sort(run, {}, next_character);
    const bool accepting = !run.empty() && run.front().empty();
    trie.add_state(accepting);
    for (auto rest = run.begin() + (accepting ? 1 : 0); rest != run.end();) {
      const auto first = rest;
      const char32_t character = take_character(*rest++);
      while (rest != run.end() && next_character(*rest) == character) take_character(*rest++);
      trie.add_edge({character, character}, trie.size() + runs.size() - 1);
      runs.emplace(first, rest);
    }
  }
  return trie;
}

void Automaton::add_state(bool accepting) {
  states_.push_back({.first_edge = static_cast<std::uint32_t>(edges_.size()), .accepting = accepting});
}

void Automaton::add_edge(Range range, State target) {
  Row& row = states_.back();
  if (row.edge_count > 0 && edges_.back().target == target && edges_.back().range.high + 1 == range.low) {
    edges_.back().range.high = range.high;
  } else {
    edges_.push_back({range, target});
    ++row.edge_count;
  }
}

}  // namespace interlock::region
