#pragma once

#include "tree/node.hpp"

// Paths such as "/link:link[name='t2']/unit".

namespace interlock::tree {

// One step, without its slash. A quote within a key that has both kinds is doubled.
void append_step(std::string& path, const Node& stem);
std::string to_path(std::span<const Node> route);

// Whether one of the routes leads on to the other.
bool in_line(std::span<const Node> a, std::span<const Node> b);

// Is told of each node of a document as it is read, and of its line.
using Sighted = std::function<void(const Route&, std::size_t line)>;

// A path as a user gives it.
struct Address {
  Route route;
  const Shape* tail = nullptr;  // A last step that is a key, or a list or leaf-list with no entry named.
};

// `root` is the data, which tells each device's model. Throws an `input` error that points at the fault.
Address parse_address(const Node& root, std::string_view path);

// The same for a path that must name one node.
Route parse_route(const Node& root, std::string_view path);

// The stem of `parent`'s child of a shape that does not repeat. That of a device's tree has its model's
// shape.
Node stem_within(const Node* parent, const Shape& child);

// Throws the `input` error for a name that `parent` lacks.
[[noreturn]] void reject_unknown(const Shape& parent, std::string_view name);

}  // namespace interlock::tree
