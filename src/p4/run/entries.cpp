#include "p4/run/entries.hpp"

#include <algorithm>

namespace interlock::p4 {
namespace {

std::size_t masked_hash(const std::vector<Integer>& key, const std::vector<Integer>& masks) {
  std::size_t hash = 0;
  for (std::size_t i = 0; i < key.size(); ++i)
    hash = (hash + (key[i] & masks[i]).hash()) * 0x9E3779B97F4A7C15;
  return hash;
}

}  // namespace

std::optional<std::int64_t> prefix_priority(const Table& table, const std::vector<Pattern>& key) {
  std::int64_t priority = 0;
  for (std::size_t i = 0; i < table.keys.size(); ++i) {
    const std::string_view match = table.keys[i].match->text;
    if (match != "lpm" && match != "exact" && match != "selector") return std::nullopt;
    const std::int64_t width = table.keys[i].value->type->max_bits;
    priority += width - (~key[i].mask).wrapped(width).bit_length();
  }
  return priority;
}

bool Entries::add(Entry entry) {
  std::vector<Integer> values;
  std::vector<Integer> masks;
  for (Pattern& pattern : entry.key) {
    if (!pattern.high) pattern.value = pattern.value & pattern.mask;
    values.push_back(pattern.value);
    masks.push_back(pattern.high ? 0 : pattern.mask);
  }
  auto& group = by_masks_[masks];
  const std::size_t hash = masked_hash(values, masks);
  for (auto [other, end] = group.equal_range(hash); other != end; ++other) {
    if (entries_[other->second].priority == entry.priority && entries_[other->second].key == entry.key)
      return false;
  }
  group.emplace(hash, entries_.size());
  entries_.push_back(std::move(entry));
  return true;
}

Entry* Entries::find(const std::vector<Integer>& key) {
  std::optional<std::size_t> best;
  for (const auto& [masks, group] : by_masks_) {
    for (auto [candidate, end] = group.equal_range(masked_hash(key, masks)); candidate != end; ++candidate) {
      const std::size_t place = candidate->second;
      if (best && std::pair(entries_[place].priority, *best) < std::pair(entries_[*best].priority, place))
        continue;
      if (std::ranges::equal(entries_[place].key, key, &Pattern::matches)) best = place;
    }
  }
  return best ? &entries_[*best] : nullptr;
}

}  // namespace interlock::p4
