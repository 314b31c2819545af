#include "yang/edit.hpp"

#include <algorithm>
#include <list>
#include <optional>
#include <unordered_map>

#include "base/error.hpp"
#include "yang/path.hpp"

namespace interlock::yang {
namespace {

using Operation = Node::Operation;

void edit_children(Node& parent, const Node& edit, const Trail& trail);

std::optional<Node> edit_node(std::optional<Node> node, const Node& edit, const Trail& above) {
  const Trail trail = {&above, &edit};
  if (edit.operation == Operation::create && node) reject("cannot create {}: it exists", trail.path());
  if (edit.operation == Operation::remove_existing && !node) {
    reject("cannot delete {}: it does not exist", trail.path());
  }
  if (edit.removes()) return std::nullopt;
  const bool optional = !node && edit.operation == Operation::pass;
  if (!node || edit.operation == Operation::replace || edit.definition->has_value()) node = edit.stem();
  edit_children(*node, edit, trail);
  const bool bare = node->children.size() == edit.definition->keys;
  if (bare && (optional || edit.definition->kind == Definition::Kind::container)) return std::nullopt;
  return node;
}

void edit_ordered(std::span<Node> old, std::span<const Node> edits, const Trail& trail,
                  std::vector<Node>& out) {
  std::list<Node> entries(std::move_iterator(old.begin()), std::move_iterator(old.end()));
  std::unordered_map<std::string, std::list<Node>::iterator> by_key;
  for (auto entry = entries.begin(); entry != entries.end(); ++entry) by_key.emplace(entry->value, entry);
  for (const Node& edit : edits) {
    std::optional<Node> entry;
    auto place = entries.end();
    if (const auto found = by_key.extract(edit.value)) {
      entry = std::move(*found.mapped());
      place = entries.erase(found.mapped());
    }
    entry = edit_node(std::move(entry), edit, trail);
    if (!entry) continue;
    if (edit.place == Node::Place::first) place = entries.begin();
    if (edit.place == Node::Place::after && by_key.contains(edit.anchor))
      place = std::next(by_key[edit.anchor]);
    by_key.emplace(edit.value, entries.insert(place, std::move(*entry)));
  }
  std::ranges::move(entries, std::back_inserter(out));
}

// The definitions in cases that `edit` creates nodes of, which puts an end to the other cases.
std::vector<const Definition*> chosen_by(const Node& edit) {
  std::vector<const Definition*> chosen;
  for (const Node& child : edit.children) {
    const bool repeated = !chosen.empty() && chosen.back() == child.definition;
    if (!child.definition->cases.empty() && !child.removes() && !repeated) chosen.push_back(child.definition);
  }
  return chosen;
}

void drop_other_cases(std::vector<Node>& siblings, const std::vector<const Definition*>& chosen) {
  for (const Definition* definition : chosen) {
    if (std::ranges::find(siblings, definition, &Node::definition) == siblings.end()) continue;
    std::erase_if(siblings, [&](const Node& sibling) { return definition->excludes(*sibling.definition); });
  }
}

void edit_children(Node& parent, const Node& edit, const Trail& trail) {
  if (edit.children.size() == edit.definition->keys) return;
  std::vector<Node> result;
  result.reserve(std::max(parent.children.size(), edit.children.size()));
  std::span<Node> old = parent.children;
  for (auto edits = std::span(edit.children).subspan(edit.definition->keys); !edits.empty();) {
    for (; !old.empty() && precedes(old[0], edits[0]); old = old.subspan(1))
      result.push_back(std::move(old[0]));
    const auto old_run = leading_run(old, edits[0]);
    const auto edit_run = leading_run(edits, edits[0]);
    if (edits[0].definition->user_ordered) {
      edit_ordered(old_run, edit_run, trail, result);
    } else {
      auto node =
          edit_node(old_run.empty() ? std::nullopt : std::optional(std::move(old[0])), edits[0], trail);
      if (node) result.push_back(std::move(*node));
    }
    old = old.subspan(old_run.size());
    edits = edits.subspan(edit_run.size());
  }
  std::ranges::move(old, std::back_inserter(result));
  drop_other_cases(result, chosen_by(edit));
  parent.children = std::move(result);
}

// Whether a container that is gone is removed as a whole, or only what it held.
enum class Removal { whole, contents };

Node compare(const Node& from, const Node* to, Removal removal);

std::optional<Node> edit_for(const Match& match, Removal removal) {
  if (match.from == nullptr) return *match.to;
  const Definition& definition = *match.from->definition;
  if (match.to == nullptr && (definition.kind != Definition::Kind::container || removal == Removal::whole)) {
    Node edit = match.from->stem();
    edit.operation = Operation::remove;
    return edit;
  }
  if (match.to != nullptr && !match.moved && *match.from == *match.to) return std::nullopt;
  return definition.has_value() ? *match.to : compare(*match.from, match.to, removal);
}

Node compare(const Node& from, const Node* to, Removal removal) {
  Node edit = from.stem();
  edit.operation = Operation::pass;
  const std::vector<Match> matches = match_children(&from, to);
  // A new entry needs no place if only new ones follow it.
  std::vector<bool> at_end(matches.size());
  for (std::size_t i = matches.size(); i-- > 0;) {
    const bool last =
        i + 1 == matches.size() || matches[i + 1].either().definition != matches[i].either().definition;
    at_end[i] = matches[i].from == nullptr && (last || at_end[i + 1]);
  }
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const Match& match = matches[i];
    std::optional<Node> child = edit_for(match, removal);
    if (!child) continue;
    if (child->definition->user_ordered && (match.moved || (match.from == nullptr && !at_end[i]))) {
      const Node* before = match.to == to->children.data() ? nullptr : match.to - 1;
      const bool first = before == nullptr || before->definition != child->definition;
      child->place = first ? Node::Place::first : Node::Place::after;
      if (!first) child->anchor = before->value;
    }
    edit.children.push_back(std::move(*child));
  }
  // Devices refuse an edit that names two cases of a choice, even to remove one.
  if (removal == Removal::whole) drop_other_cases(edit.children, chosen_by(edit));
  return edit;
}

}  // namespace

Node edited(Node tree, const Node& edit) {
  if (edit.operation == Operation::replace || edit.removes()) tree.children.clear();
  edit_children(tree, edit, Trail());
  return tree;
}

Node difference(const Node& from, const Node& to) { return compare(from, &to, Removal::whole); }

Node carried(const Node& from, const Node& to, Node onto) {
  return edited(std::move(onto), compare(from, &to, Removal::contents));
}

Node apart_from(const Node& tree, const Node& other) {
  Node rest = tree.stem();
  for (const auto& [theirs, mine, moved] : match_children(&other, &tree)) {
    if (mine == nullptr || (theirs != nullptr && *mine == *theirs)) continue;
    rest.children.push_back(theirs == nullptr ? *mine : apart_from(*mine, *theirs));
  }
  return rest;
}

}  // namespace interlock::yang
