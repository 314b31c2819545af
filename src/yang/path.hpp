#pragma once

#include <string>
#include <string_view>

#include "yang/node.hpp"

namespace interlock::yang {

// "[name='value']", with the quotes that the value allows.
std::string predicate(std::string_view name, std::string_view value);

// The way down to a node, kept on the stack of a walk. The root's has no node.
struct Trail {
  const Trail* above = nullptr;
  const Node* node = nullptr;

  // "/module:a/b[key='value']/c".
  std::string path() const;
};

// A place in a config tree, such as "/ietf-interfaces:interfaces/interface[name='eth0']/enabled", or "/" for
// all of it. A last step that names a list or leaf-list without a key stands for all its entries.
class Location {
 public:
  // Throws an `input` error that points at the fault.
  Location(const Definition& root, std::string_view path);

  const Definition& root() const { return *steps_.front().definition; }
  const Definition& definition() const { return *definition_; }
  bool names_all_entries() const { return definition_->repeats() && steps_.back().definition != definition_; }

  // The nodes of `tree` that are there.
  std::span<const Node> find(const Node& tree) const;

  // The deepest step that names one node: a container, or an entry with only its keys.
  const Node& last_step() const { return steps_.back(); }

  // The edit that merges `nodes`, which are of this definition.
  Node merging(std::vector<Node> nodes) const;

  // The edit that gives each node that `tree` has there the operation, and no children.
  Node clearing(const Node& tree, Node::Operation operation) const;

 private:
  Node wrap(std::vector<Node> nodes, Node::Operation operation) const;

  std::vector<Node> steps_;  // From the root on.
  const Definition* definition_;
};

}  // namespace interlock::yang
