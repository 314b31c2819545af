#pragma once

#include <unordered_map>

#include "interlock/error.hpp"
#include "tree/summaries.hpp"

// YANG's rules, each checked at one place in a tree. They throw a Violation.

namespace interlock::tree {

// An `input` error whose message names the node at fault.
struct Violation : Error {
  Violation(Route route, const std::string& message) : Error(Kind::input, message), route(std::move(route)) {}

  Route route;  // To that node or, if it is missing, to its parent.
};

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
