#pragma once

#include "tree/node.hpp"

namespace interlock::service {

struct Removal {
  tree::Route route;
  bool replaces = false;  // It only takes away what no service writes there.
};

// Where an entry goes in a list that the user orders.
struct Placement {
  tree::Route route;
  std::string where;   // first, last, before or after; or next, after the last that one element made.
  std::string anchor;  // These are entries' keys, with a space between each two.
  std::string guard;
};

// What a person or a service's create logic does to the data: first the removals, then the writes.
struct Edit {
  explicit Edit(const tree::Shape& root) : writes{.shape = &root} {}

  // `data` tells each device's model.
  static Edit from_text(std::string_view text, const tree::Node& data);
  std::string to_text() const;

  bool empty() const { return writes.children.empty() && removals.empty(); }

  // Becomes the edit that does what this did and then what `later` does.
  void add(const Edit& later);
  void remove(tree::Route route, bool replaces = false);

  // Simply does it, with no regard to owners. An entry that is added gets the state that `memory` has in it.
  void apply_to(tree::Node& data, const tree::Node& memory) const;

  tree::Node writes;
  std::vector<Removal> removals;
  std::vector<Placement> placements;
};

// Whether the node exists only for what is under it, or else for the inventory's sake. Nobody owns such a
// node.
inline bool is_passage(const tree::Node& node) {
  return node.shape->kind == tree::Shape::Kind::container || (node.shape->fixed && !node.shape->has_value());
}

// Whether it is configuration that is only named on the way to operational data.
bool leads_only_to_state(const tree::Node& node);

// Sets a leaf or opens any other child, and removes the other cases of its choice.
tree::Node& write_child(tree::Node& parent, const tree::Node& stem);

// Gives `node` the operational data that `memory` has directly in it, or in its containers.
void recall_state(tree::Node& node, const tree::Node* memory);

// Moves the entry. One that `was_there`, by the same placement, stays if it is on the right side of its
// anchor and guard. `others` are the trees whose entries rank among the data's, which all get new ranks when
// there is no room.
void place(tree::Node& data, const Placement& placement, bool was_there, std::span<tree::Node* const> others);

}  // namespace interlock::service
