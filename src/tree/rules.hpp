#pragma once

#include <unordered_map>

#include "tree/summaries.hpp"

// YANG's rules, each checked at one place in a tree. They throw an `input` error that names the node.

namespace interlock::tree {

// The node's when, must and leafref.
void check_node(const Cursor& node);

// How many entries of a list have each combination of unique values.
struct Tally {
  std::unordered_map<std::string, int> counts;
  std::size_t repeats = 0;
};

// The number and the uniqueness of the entries of one of its lists.
void check_entries(const Cursor& parent, const Shape& list, const Summaries<Tally>& tallies);

// That no child is missing, and that the defaults which stand in for children keep their rules.
void check_absent(const Cursor& parent);

}  // namespace interlock::tree
