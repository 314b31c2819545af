#pragma once

#include "yang/node.hpp"

namespace interlock::yang {

// `tree` after `edit`, as NETCONF's edit-config would leave it. Any tree is also the edit that merges it.
// Throws an `input` error where `create` finds its node or `remove_existing` does not.
Node edited(Node tree, const Node& edit);

// The smallest edit that turns `from` into `to`. It has no children if they are equal. The time is linear in
// their size.
Node difference(const Node& from, const Node& to);

// `onto`, changed as `from` was changed into `to`. What the two have in common stays as `onto` has it.
Node carried(const Node& from, const Node& to, Node onto);

// `tree` without what it has in common with `other`, but for the keys on the way to the rest.
Node apart_from(const Node& tree, const Node& other);

}  // namespace interlock::yang
