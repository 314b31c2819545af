#pragma once

#include "base/json.hpp"
#include "tree/cursor.hpp"
#include "tree/route.hpp"

// Trees as RFC 7951 JSON, read and written as text. Anydata is a string.

namespace interlock::tree {

enum class Trust {
  user,     // Values are checked, and each name must be defined.
  upgrade,  // As `user`, for what was stored under another model. Its lines mean nothing.
  store,    // Values are taken as they are.
  device,   // As `store`, and members that no module defines are kept.
};

// Adds the members of a valid JSON object to `into`. `present` is the same place in the data, or null, and
// tells each device's model. Throws an `input` error that names `source`, the line and the node.
// Only what is checked is `sighted`.
void read_json(Node& into, const Node* present, std::string_view text, Trust trust, std::string_view source,
               const Sighted& sighted = {});

// Which children to write. Empty for all.
using Wanted = std::function<bool(const Node&)>;

// The canonical text of a value, or of an object for anything else.
void append_json(std::string& out, const Node& node, const Wanted& wanted = {});
std::string to_json(const Node& node, const Wanted& wanted = {});

// A whole document that has `node` at the end of the route.
std::string to_document(std::span<const Node> route, const Node& node, const Wanted& wanted = {});

// The node's value with its defaults filled in.
Json with_defaults(const Cursor& node);

}  // namespace interlock::tree
