#include "yang/node.hpp"

#include <algorithm>
#include <unordered_map>

namespace interlock::yang {
namespace {

// Marks as moved all but a longest subsequence that is in the same order in both lists.
void mark_moves(std::span<Match> matches) {
  std::vector<Match*> tails;
  std::vector<Match*> previous(matches.size());
  for (Match& match : matches) {
    if (match.from == nullptr) continue;
    match.moved = true;
    const auto slot = std::ranges::lower_bound(tails, match.from, {}, &Match::from);
    previous[&match - matches.data()] = slot == tails.begin() ? nullptr : slot[-1];
    (slot == tails.end() ? tails.emplace_back() : *slot) = &match;
  }
  for (Match* stays = tails.empty() ? nullptr : tails.back(); stays != nullptr;
       stays = previous[stays - matches.data()]) {
    stays->moved = false;
  }
}

void match_ordered(std::span<const Node> from, std::span<const Node> to, std::vector<Match>& matches) {
  std::unordered_map<std::string_view, Match> by_key;
  for (const Node& entry : to) by_key.emplace(entry.key(), Match{nullptr, &entry});
  for (const Node& entry : from) {
    if (const auto found = by_key.find(entry.key()); found != by_key.end()) {
      found->second.from = &entry;
    } else {
      matches.push_back({&entry, nullptr});
    }
  }
  for (const Node& entry : to) matches.push_back(by_key.at(entry.key()));
  mark_moves(std::span(matches).last(to.size()));
}

}  // namespace

Node Node::stem() const {
  const auto keys = std::span(children).first(definition->keys);
  return {.definition = definition, .value = value, .children = {keys.begin(), keys.end()}, .form = form};
}

void Node::arrange() {
  if (!std::ranges::is_sorted(children, precedes)) std::ranges::stable_sort(children, precedes);
  if (definition->kind != Definition::Kind::list) return;
  value.clear();
  for (const Node& child : children) {
    if (!child.definition->is_key()) break;
    if (child.definition->order > 0) value += '\0';
    value += child.value;
  }
}

std::vector<Match> match_children(const Node* from, const Node* to) {
  std::span<const Node> left;
  std::span<const Node> right;
  if (from != nullptr) left = from->children;
  if (to != nullptr) right = to->children;
  std::vector<Match> matches;
  matches.reserve(std::max(left.size(), right.size()));
  while (!left.empty() || !right.empty()) {
    const Node& next = right.empty() || (!left.empty() && precedes(left[0], right[0])) ? left[0] : right[0];
    const auto old_run = leading_run(left, next);
    const auto new_run = leading_run(right, next);
    if (next.definition->user_ordered) {
      match_ordered(old_run, new_run, matches);
    } else {
      matches.push_back(
          {old_run.empty() ? nullptr : old_run.data(), new_run.empty() ? nullptr : new_run.data()});
    }
    left = left.subspan(old_run.size());
    right = right.subspan(new_run.size());
  }
  return matches;
}

void change_values(Node& tree, const std::function<void(Node&)>& change) {
  if (tree.definition->has_value()) return change(tree);
  for (Node& child : tree.children) change_values(child, change);
  tree.arrange();
}

}  // namespace interlock::yang
