#include "region/name_trie.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace interlock::region {

std::string_view NameTrie::rest_of(NameId id, const Node& node) const {
  const std::string_view name = names_[id];
  return {name.data() + (direction_ == Direction::forward ? node.depth : 0), name.size() - node.depth};
}

// The node one step down for a name, made if need be; `parent` itself if the name ends there.
std::uint32_t NameTrie::child_for(std::uint32_t parent, NameId id) {
  std::string_view rest = rest_of(id, nodes_[parent]);
  if (rest.empty()) return parent;
  const char32_t character = take_character(rest, direction_);
  std::vector<Branch>& branches = nodes_[parent].branches;
  const auto branch = std::ranges::lower_bound(branches, character, {}, &Branch::character);
  if (branch != branches.end() && branch->character == character) return branch->node;
  const auto child = static_cast<std::uint32_t>(nodes_.size());
  branches.insert(branch, {character, child});
  nodes_.push_back({.depth = names_[id].size() - rest.size()});
  return child;
}

void NameTrie::split_if_crowded(std::uint32_t node) {
  constexpr std::size_t kLeafSize = 12;
  if (nodes_[node].ids.size() <= kLeafSize) return;
  for (const NameId id : std::exchange(nodes_[node].ids, {})) {
    const std::uint32_t child = child_for(node, id);
    nodes_[child].ids.push_back(id);
  }
}

void NameTrie::insert(NameId id) {
  std::uint32_t node = 0;
  while (!nodes_[node].branches.empty() && !rest_of(id, nodes_[node]).empty()) node = child_for(node, id);
  nodes_[node].ids.push_back(id);
}

void NameTrie::erase(NameId id) {
  std::uint32_t node = 0;
  for (;; node = child_for(node, id)) {
    split_if_crowded(node);
    if (nodes_[node].branches.empty() || rest_of(id, nodes_[node]).empty()) break;
  }
  std::erase(nodes_[node].ids, id);
}

bool NameTrie::Search::advance(std::int64_t effort) {
  while (!pending_.empty() && effort > 0) {
    const auto [index, state] = pending_.back();
    pending_.pop_back();
    const bool all = automaton_.accepts_all(state);
    if (!all) trie_.split_if_crowded(index);
    const Node& node = trie_.nodes_[index];
    if (all) {
      found.insert(found.end(), node.ids.begin(), node.ids.end());
    } else {
      effort -= 1 + std::ssize(node.ids);
      for (const NameId id : node.ids) {
        if (automaton_.accepts(trie_.rest_of(id, node), state, trie_.direction_)) found.push_back(id);
      }
    }
    for (const Branch& branch : std::views::reverse(node.branches)) {
      const Automaton::State next = automaton_.step(state, branch.character);
      if (next != Automaton::kDead) pending_.push_back({branch.node, next});
    }
  }
  return pending_.empty();
}

}  // namespace interlock::region
