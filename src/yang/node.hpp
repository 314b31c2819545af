#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yang/definition.hpp"

namespace interlock::yang {

// A node of a config tree, or of an edit to one, with all that lies under it. A tree is a value: copies share
// nothing, and trees of one Schema that hold the same data are equal.
struct Node {
  // How RFC 7951 writes a value.
  enum class Form : std::uint8_t { text, number, boolean, empty };

  // NETCONF's operations. `pass` only leads to the nodes below, and creates nothing for its own sake.
  enum class Operation : std::uint8_t { merge, pass, replace, create, remove, remove_existing };

  // Where an edit puts an entry of a list that is ordered by the user.
  enum class Place : std::uint8_t { any, first, after };

  const Definition* definition = nullptr;

  // Of a leaf: its canonical value. Of a list entry: the values of its keys, with a NUL between each two.
  std::string value;

  // In the order of their definitions, and then by key unless the user orders them. Keys are children too.
  std::vector<Node> children;

  Form form = Form::text;
  Operation operation = Operation::merge;
  Place place = Place::any;
  std::string anchor;  // With Place::after: the key() of the entry to follow.

  // What tells it from the other entries of its list or leaf-list.
  std::string_view key() const {
    return definition->repeats() ? std::string_view(value) : std::string_view();
  }

  bool removes() const { return operation >= Operation::remove; }

  // A copy with no children but its keys.
  Node stem() const;

  // Sets a list entry's value from its keys and puts the children in order. Whoever changes them calls this.
  void arrange();

  bool operator==(const Node&) const = default;
};

// The order of siblings. Entries that the user orders are all equivalent.
inline bool precedes(const Node& a, const Node& b) {
  if (a.definition != b.definition) return a.definition->order < b.definition->order;
  return !a.definition->user_ordered && a.key() < b.key();
}

// The start of `nodes` that does not differ from `first` in the order of siblings.
template <typename T>
std::span<T> leading_run(std::span<T> nodes, const Node& first) {
  std::size_t length = 0;
  while (length < nodes.size() && !precedes(first, nodes[length])) ++length;
  return nodes.first(length);
}

// One node as it is in two trees. It is null in the tree that lacks it.
struct Match {
  const Node* from;
  const Node* to;
  bool moved = false;  // It is in both, and among the fewest entries that must move to give the second order.

  const Node& either() const { return to != nullptr ? *to : *from; }
};

// Pairs the children of two nodes, either of which may be null. Of entries that the user orders, those only
// in `from` come first, and the rest in the order of `to`.
std::vector<Match> match_children(const Node* from, const Node* to);

// Lets `change` alter the value of each leaf and leaf-list entry, and keeps the tree in order.
void change_values(Node& tree, const std::function<void(Node&)>& change);

}  // namespace interlock::yang
