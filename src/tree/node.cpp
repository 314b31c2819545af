#include "tree/node.hpp"

#include <algorithm>
#include <atomic>

namespace interlock::tree {
namespace {

bool is_container(const Node& node) { return node.shape->kind == Shape::Kind::container; }

bool same_order(const Node& a, const Node& b, const Shape& list) {
  return std::ranges::equal(a.entries(list), b.entries(list), {}, &Node::value, &Node::value);
}

}  // namespace

std::string_view Node::key_value(std::size_t index) const {
  std::string_view rest = value;
  for (; index > 0; --index) rest.remove_prefix(rest.find('\0') + 1);
  return rest.substr(0, rest.find('\0'));
}

void Node::add_key(const Node& leaf) {
  if (leaf.shape->order > 0) value += '\0';
  value += leaf.value;
  forms |= leaf.forms << (2 * leaf.shape->order);
}

Node& Node::open(const Node& like) {
  return children.open(like.key(), [&] { return like.stem(); });
}

std::string Node::text(std::string_view name) const {
  const Shape& leaf = (*shape)[name];
  if (leaf.is_key()) return std::string(key_value(leaf.order));
  if (const Node* found = children.find({leaf.slot})) return found->value;
  return leaf.defaults.empty() ? "" : leaf.defaults.front();
}

std::vector<const Node*> Node::entries(const Shape& of) const {
  std::vector<const Node*> found;
  children.each_in(of.slot, [&](const Node& entry) { found.push_back(&entry); });
  if (of.user_ordered) std::ranges::stable_sort(found, {}, &Node::rank);
  return found;
}

const Node* find(const Node& root, std::span<const Node> route) {
  const Node* node = &root;
  for (const Node& step : route) node = find(node, step);
  return node;
}

Node& open(Node& root, std::span<const Node> route) {
  Node* node = &root;
  for (const Node& step : route) node = &node->open(step);
  return *node;
}

void erase(Node& root, std::span<const Node> route) {
  if (find(root, route) == nullptr) return;
  if (route.size() > 1) {
    Node& below = root.open(route.front());
    erase(below, route.subspan(1));
    if (!below.hollow()) return;
  }
  root.erase(route.front());
}

Node make_leaf(const Shape& shape, std::string_view text, std::span<const yang::Prefix> prefixes) {
  Node leaf = {.shape = &shape, .rank = shape.user_ordered ? next_rank() : 0};
  if (shape.kind == Shape::Kind::any || shape.definition->compiled == nullptr) {
    leaf.value = text;
    return leaf;
  }
  yang::Node checked = yang::make_leaf(*shape.definition, text, yang::Origin::user, prefixes);
  leaf.value = std::move(checked.value);
  leaf.forms = static_cast<std::uint32_t>(checked.form);
  return leaf;
}

Node make_entry(const Shape& list, std::string_view key) {
  Node entry = {.shape = &list, .rank = list.user_ordered ? next_rank() : 0};
  entry.add_key(make_leaf(*list.children.front(), key));
  return entry;
}

double next_rank() {
  static std::atomic<std::uint64_t> last = 0;
  return static_cast<double>(++last);
}

void merge(Node& into, const Node& from) {
  if (from.shape->has_value()) {
    into.value = from.value;
    into.forms = from.forms;
  } else if (into.children.empty()) {
    into.children = from.children;
  } else {
    from.children.each([&](const Node& child) { merge(into.open(child), child); });
  }
}

void each_unshared(const Node* from, const Node* to, const NodePair& visit) {
  static const SharedSet<Node> none;
  (from != nullptr ? from->children : none)
      .each_unshared(to != nullptr ? to->children : none, [&](const Node* a, const Node* b) {
        if (differs(a, b) || a->count != b->count || !a->children.shares_all_with(b->children)) visit(a, b);
      });
}

bool differs(const Node* from, const Node* to) {
  return from == nullptr || to == nullptr || from->value != to->value || from->rank != to->rank;
}

bool same_config(const Node* a, const Node* b) {
  if (a == b) return true;
  const Node& either = a != nullptr ? *a : *b;
  if (!either.shape->config) return true;
  if (!is_container(either) && (a == nullptr || b == nullptr || a->value != b->value)) return false;
  bool same = true;
  const Shape* compared = nullptr;
  each_unshared(a, b, [&](const Node* from, const Node* to) {
    same = same && same_config(from, to);
    if (!same || from == nullptr || to == nullptr || from->rank == to->rank || !to->shape->config) return;
    if (std::exchange(compared, to->shape) != to->shape) same = same_order(*a, *b, *compared);
  });
  return same;
}

void carry(const Node* from, const Node& to, Node& onto) {
  each_unshared(from, &to, [&](const Node* was, const Node* is) {
    const Node& either = is != nullptr ? *is : *was;
    if (is == nullptr && !is_container(either) && !either.shape->fixed) return onto.erase(either);
    Node& target = onto.open(either);
    if (is != nullptr && (differs(was, is) || was->count != is->count)) {
      target = {is->shape, is->value, std::move(target.children), is->rank, is->count, is->forms};
    }
    carry(was, is != nullptr ? *is : either.stem(), target);
    if (is == nullptr && target.children.empty()) onto.erase(either);
  });
}

}  // namespace interlock::tree
