#include "config/numbering.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>

namespace interlock::config {
namespace {

struct ListEntry {
  std::string list;
  std::string rule;  // From `permit` or `deny` on.
  std::optional<long> number;

  Line line() const { return fmt::format("{} seq {} {}", list, *number, rule); }
};

std::optional<ListEntry> list_entry(const Line& line, const Dialect& dialect) {
  if (!section_of(line).empty() || is_negated(line) || dialect.opens_section(line)) return std::nullopt;
  const Words words = words_of(line);
  const auto action =
      std::ranges::find_if(words, [](auto word) { return word == "permit" || word == "deny"; });
  if (action == words.end() || action - words.begin() < 2) return std::nullopt;
  const bool numbered = action[-2] == "seq";
  ListEntry entry = {joined({words.begin(), numbered ? action - 2 : action}), joined({action, words.end()}),
                     0};
  if (!dialect.numbered.match(words_of(entry.line()))) return std::nullopt;
  if (numbered) std::from_chars(action[-1].begin(), action[-1].end(), *entry.number);
  if (!numbered) entry.number.reset();
  return entry;
}

struct NumberedList {
  std::map<std::string, std::pair<long, bool>> running;  // By rule: its number, and if it stays anyway.
  std::set<long> reserved;                               // The numbers that stay or that the template gives.
  long last_fixed = 0;
  long last_given = 0;

  long number_for(const std::string& rule) {
    constexpr long kStep = 5;
    if (const auto found = running.find(rule); found != running.end()) {
      const auto [number, stays] = found->second;
      if (stays || (number > last_given && !reserved.contains(number)))
        return last_given = std::max(last_given, number), number;
    }
    last_given = std::max(last_given, last_fixed) / kStep * kStep + kStep;
    while (reserved.contains(last_given)) last_given += kStep;
    return last_given;
  }
};

}  // namespace

Configuration number_entries(const Configuration& wanted, const Configuration& running,
                             const LineTest& removable, const Dialect& dialect) {
  const auto unnumbered = [&](const Line& line) {
    return !list_entry(line, dialect).value_or(ListEntry{.number = 0}).number;
  };
  if (std::ranges::none_of(wanted.lines(), unnumbered)) return wanted;
  std::map<std::string, NumberedList> lists;
  for (const Line& line : running.lines()) {
    const auto entry = list_entry(line, dialect);
    if (!entry || !entry->number) continue;
    NumberedList& list = lists[entry->list];
    const bool stays = !removable(line);
    list.running[entry->rule] = {*entry->number, stays};
    if (!stays) continue;
    list.reserved.insert(*entry->number);
    list.last_fixed = std::max(list.last_fixed, *entry->number);
  }
  for (const Line& line : wanted.lines()) {
    if (const auto entry = list_entry(line, dialect); entry && entry->number)
      lists[entry->list].reserved.insert(*entry->number);
  }
  Configuration numbered;
  for (const Line& line : wanted.lines()) {
    auto entry = list_entry(line, dialect);
    if (entry && entry->number)
      lists[entry->list].last_given = std::max(lists[entry->list].last_given, *entry->number);
    if (entry && !entry->number) entry->number = lists[entry->list].number_for(entry->rule);
    numbered.add(entry ? entry->line() : line);
  }
  return numbered;
}

}  // namespace interlock::config
