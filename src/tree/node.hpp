#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "tree/shape.hpp"
#include "tree/shared_set.hpp"
#include "yang/value.hpp"

namespace interlock::tree {

using Form = yang::Node::Form;

// A node of the data that services read and write, with all that lies under it. Unlike a yang::Node it is
// copied at no cost, so a transaction is simply a copy, and a change costs the same in a tree of any size.
struct Node {
  const Shape* shape = nullptr;

  // Of a leaf: its canonical value. Of a list entry: its keys, with a NUL between each two. They are not
  // among its children.
  std::string value;

  SharedSet<Node> children;
  double rank = 0;          // Orders the entries that the user orders.
  std::uint32_t count = 0;  // In a tree of claims: how many there are on it.
  std::uint32_t forms = 0;  // Two bits for its value, or for each key.

  Key key() const {
    return {shape->slot, shape->repeats ? std::string_view(value) : std::string_view(), shape->numeric};
  }
  Form form(std::size_t index = 0) const { return static_cast<Form>(forms >> (2 * index) & 3); }
  std::string_view key_value(std::size_t index) const;

  // Gives a list entry its next key.
  void add_key(const Node& leaf);

  // A copy with no children and no count.
  Node stem() const { return {.shape = shape, .value = value, .rank = rank, .forms = forms}; }

  // Whether it says nothing: a container without presence, with nothing in it.
  bool hollow() const { return shape->kind == Shape::Kind::container && children.empty() && !shape->mount; }

  // The child in the place of `like`, which is given its stem if there is none.
  Node& open(const Node& like);
  void put(const Node& child) { open(child) = child; }
  void erase(const Node& like) { children.erase(like.key()); }

  const Node* child(std::string_view name) const { return children.find({(*shape)[name].slot}); }

  // The value of a leaf among its keys and children, else the leaf's default, else nothing.
  std::string text(std::string_view name) const;

  // The children of one shape, in the order in which they are shown.
  std::vector<const Node*> entries(const Shape& of) const;
};

// The way down from the root: a stem for each level.
using Route = std::vector<Node>;

// These take and give null for a node that is not there.
inline const Node* find(const Node* parent, const Node& like) {
  return parent == nullptr ? nullptr : parent->children.find(like.key());
}
const Node* find(const Node& root, std::span<const Node> route);

// Creates the node and those above it, where they are missing.
Node& open(Node& root, std::span<const Node> route);

// Removes the node, and the containers that this leaves hollow.
void erase(Node& root, std::span<const Node> route);

// A checked leaf, or an entry of a list with one key. Throws an `input` error that names the definition.
Node make_leaf(const Shape& shape, std::string_view text, std::span<const yang::Prefix> prefixes = {});
Node make_entry(const Shape& list, std::string_view key);

// Greater than each that was given before, on any thread.
double next_rank();

// Adds all that `from` holds. Leaves take its values.
void merge(Node& into, const Node& from);

using NodePair = std::function<void(const Node* from, const Node* to)>;

// Visits the pairs of children that may differ, in time proportional to their number.
void each_unshared(const Node* from, const Node* to, const NodePair& visit);

// Whether the two differ themselves, whatever their children do.
bool differs(const Node* from, const Node* to);

// Whether the two hold the same configuration.
bool same_config(const Node* a, const Node* b);

// Changes `onto` as `from` was changed into `to`.
void carry(const Node* from, const Node& to, Node& onto);

}  // namespace interlock::tree
