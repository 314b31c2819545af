#pragma once

#include "tree/cursor.hpp"

// YANG's rules, each checked at one place in a tree. They throw an `input` error that names the node.

namespace interlock::tree {

// The node's when, must and leafref.
void check_node(const Cursor& node);

// The number and the uniqueness of the entries of one of its lists.
void check_entries(const Cursor& parent, const Shape& list);

// That no child is missing, and that the defaults which stand in for children keep their rules.
void check_absent(const Cursor& parent);

}  // namespace interlock::tree
