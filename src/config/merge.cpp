#include "config/merge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/numbering.hpp"

namespace interlock::config {
namespace {

bool has_all(const Configuration& configuration, const std::vector<Line>& lines) {
  return std::ranges::all_of(lines, [&](const Line& line) { return configuration.has(line); });
}

// Finds, for a line that a device shows in its own words, the line sent that has the most words in common.
class Attribution {
 public:
  explicit Attribution(const std::vector<std::string_view>& sent) {
    for (const std::string_view line : sent) {
      for (const std::string_view word : words_of(line)) by_word_[word].push_back(line);
    }
  }

  std::optional<std::string_view> source_of(const Line& shown) const {
    const Words words = words_of(shown);
    const std::vector<std::string_view>* fewest = nullptr;
    for (const std::string_view word : words) {
      const auto found = by_word_.find(word);
      if (found != by_word_.end() && (fewest == nullptr || found->second.size() < fewest->size()))
        fewest = &found->second;
    }
    if (fewest == nullptr) return std::nullopt;
    return std::ranges::max(*fewest, {}, [&](std::string_view line) {
      const Words own = words_of(line);
      const auto shared =
          std::ranges::count_if(own, [&](auto word) { return std::ranges::count(words, word) > 0; });
      return std::pair(shared, -std::ssize(own));
    });
  }

 private:
  std::map<std::string_view, std::vector<std::string_view>> by_word_;
};

}  // namespace

Merge::Merge(const Configuration& running, const Configuration& wanted, Owned owned, const Pushed& pushed,
             const Dialect& dialect)
    : running_(running),
      pushed_(pushed),
      dialect_(dialect),
      owned_(std::move(owned)),
      rivals_(running, dialect) {
  for (const auto& [line, entry] : pushed.entries) {
    for (const Line& form : entry.shown) managed_[form] |= entry.ours;
  }

  const auto removable = [&](const Line& line) {
    const auto managed = managed_.find(line);
    return (managed != managed_.end() && managed->second) || (owned_.covers(line) && !dialect.is_drain(line));
  };
  wanted_ = number_entries(wanted, running, removable, dialect);

  std::set<std::string_view> in_use;
  for (const auto& [line, entry] : pushed.entries) {
    if (wanted_.has(line)) in_use.insert(entry.shown.begin(), entry.shown.end());
  }
  edit_ = make_edit(
      running, wanted_, [&](const Line& line) { return is_present(line); },
      [&](const Line& line) { return !in_use.contains(line) && removable(line); }, dialect);
  find_hand_changes();
}

// The running line that stands where this one would.
std::string_view Merge::rival_of(const Line& line) const {
  const auto rivals = rivals_.of(line);
  return rivals.empty() ? "" : rivals.front();
}

bool Merge::is_present(const Line& line) const {
  if (running_.has(line)) return true;
  const auto found = pushed_.entries.find(line);
  if (found == pushed_.entries.end()) return false;
  return found->second.shown.empty() ? rival_of(line).empty() : has_all(running_, found->second.shown);
}

// Whether the line has come into an owned section since the last push.
bool Merge::is_intruder(const Line& line) const {
  return pushed_.owned.covers(line) && !managed_.contains(line) && !dialect_.is_drain(line) &&
         !dialect_.is_permanent(line);
}

void Merge::find_hand_changes() {
  std::set<std::string_view> added_to;
  for (const Line& line : edit_.additions) added_to.insert(section_of(line));
  std::set<std::string_view> rivals;
  for (const auto& [line, entry] : pushed_.entries) {
    // Whether the device is drained is for drain and undrain to say.
    if (is_present(line) || dialect_.is_drain(line)) continue;
    const std::string_view rival = rival_of(line);
    rivals.insert(rival);
    hand_changes_.push_back(rival.empty() ? fmt::format("`{}` was removed", label(line))
                                          : fmt::format("`{}` became `{}`", label(line), text_of(rival)));
    const bool agreed = !rival.empty() && wanted_.has(rival);
    if (!agreed && (added_to.contains(section_of(line)) || edit_.gone.contains(rival)))
      overwritten_.push_back(hand_changes_.back());
  }
  for (const Line& line : running_.lines()) {
    if (!is_intruder(line) || rivals.contains(line)) continue;
    hand_changes_.push_back(fmt::format("`{}` was added", label(line)));
    if (edit_.gone.contains(line)) overwritten_.push_back(hand_changes_.back());
  }
  for (const Line& line : edit_.casualties) {
    overwritten_.push_back(fmt::format("`{}` would go with the neighbour that is removed", label(line)));
  }
}

std::vector<std::string> Merge::faults(const Configuration& after) const {
  std::vector<std::string> faults;
  const LineSet added(edit_.additions.begin(), edit_.additions.end());
  const Rivals rivals(after, dialect_);
  for (const Line& line : edit_.removals) {
    if (after.has(line) && !added.contains(line) && !is_negated(line)) {
      faults.push_back(fmt::format("`{}` is still there", label(line)));
    }
  }
  // Any other line may be a default, which is not shown.
  for (const Line& line : added) {
    if (is_negated(line) || after.has(line) || !rivals.of(line).empty()) continue;
    if (dialect_.numbered.match(command_of(line)) ||
        (line.starts_with("router ") && section_of(line).empty())) {
      faults.push_back(fmt::format("`{}` is missing", label(line)));
    }
  }
  return faults;
}

Pushed Merge::record(const Configuration& after) const {
  Pushed record = {.owned = owned_};
  std::set<std::string_view> explained;
  std::vector<std::string_view> reworded;
  const LineSet sent(edit_.additions.begin(), edit_.additions.end());
  for (const Line& line : wanted_.lines()) {
    if (dialect_.is_permanent(line) && dialect_.opens_section(line)) continue;
    const auto earlier = pushed_.entries.find(line);
    const bool known = earlier != pushed_.entries.end();
    Pushed::Entry& entry = record.entries[line];
    if (known && !sent.contains(line) && has_all(after, earlier->second.shown)) {
      entry = earlier->second;
    } else if (after.has(line)) {
      const auto managed = managed_.find(line);
      entry = {{line}, !running_.has(line) || (managed != managed_.end() && managed->second)};
    } else {
      reworded.emplace_back(line);
    }
    if (after.has(line) && entry.shown.empty()) entry.shown = {line};
    explained.insert(entry.shown.begin(), entry.shown.end());
  }

  const Attribution attribution(reworded);
  const Attribution side_effects({edit_.additions.begin(), edit_.additions.end()});
  for (const Line& line : after.lines()) {
    const bool arrived = !running_.has(line) || (edit_.gone.contains(line) && !sent.contains(line));
    if (!arrived || explained.contains(line) || (dialect_.is_permanent(line) && dialect_.opens_section(line)))
      continue;
    auto source = attribution.source_of(line);
    if (!source) source = side_effects.source_of(line);
    if (const auto entry = record.entries.find(source.value_or("")); entry != record.entries.end())
      entry->second.shown.push_back(line);
  }
  return record;
}

Pushed Merge::adopt() const {
  Pushed record = pushed_;
  std::erase_if(record.entries, [&](const auto& entry) { return !is_present(entry.first); });
  for (const Line& line : running_.lines()) {
    if (is_intruder(line)) record.entries[line] = {{line}, false};
  }
  return record;
}

}  // namespace interlock::config
