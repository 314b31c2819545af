#pragma once

#include <span>

#include "base/json.hpp"
#include "yang/path.hpp"
#include "yang/value.hpp"

// Config trees as RFC 7951 JSON. Anydata and anyxml are strings of XML, since no schema says how to convert
// them. Readers throw an `input` error that names the node.

namespace interlock::yang {

// The tree in a whole document. Null is the empty tree.
Node read_json(const Definition& root, const Json& document, Origin origin);

// The edit that merges a user's `value` at `location`. An entry may leave out the keys that its path gives.
Node read_json_at(const Location& location, const Json& value);

// An object for a tree, container or entry, and the value of a leaf. The text is canonical, as to_text()'s.
std::string json_text(const Node& node);
Json to_json(const Node& node);

// What `tree` has at `location`, or null.
Json to_json_at(const Location& location, const Node& tree);

}  // namespace interlock::yang
