#pragma once

#include <deque>

#include "base/json.hpp"
#include "tree/cursor.hpp"

namespace interlock::tree {

// A JSON object with no schema, as a tree for XPath: a notification, or the output of an action. Members are
// in the order of their names, and each item of an array is a node of its member's name.
class Document {
 public:
  explicit Document(const Json& object);

  // It must not outlive the document.
  Cursor root() const { return Cursor(root_); }

 private:
  void define(yang::Definition& parent, const std::vector<const Json*>& objects);

  std::deque<std::string> names_;
  yang::Definition definition_;
  std::unique_ptr<Shape> shape_;
  Node root_;
};

}  // namespace interlock::tree
