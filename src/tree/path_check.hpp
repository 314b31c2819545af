#pragma once

#include <span>
#include <vector>

#include "tree/shape.hpp"

// Follows XPath through a model, with no data, to find the paths that can never select anything.

namespace interlock::tree {

// What some nodes may be. A value that is not nodes has no shapes.
struct Shapes {
  std::vector<const Shape*> known;
  bool open = false;  // They may be of other shapes too.

  void add(const Shape* shape);
  void add(const Shapes& more);
  Shapes parents() const;
};

// As a Context, for any data.
struct ShapeContext {
  Shapes node;
  Shapes current = node;
  Shapes root = node;
  Shapes service = node;  // $SERVICE. Other variables are texts.
  // What a device's tree may be. A top that none has may be another's.
  std::span<const Shape* const> devices;
};

// What the expression may give. Throws an `input` error that says where the expression is from, for a name
// that no node can have and for a bad pattern. Only steps to children and to parents are followed.
Shapes check_paths(const xpath::Expression& expression, const ShapeContext& context);

}  // namespace interlock::tree
