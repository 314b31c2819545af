#pragma once

#include <optional>
#include <string>
#include <vector>

#include "yang/node.hpp"

namespace interlock::yang {

// One way in which two trees differ, for people.
struct Change {
  enum class Kind { added, removed, changed, moved };

  Kind kind;
  std::string path;
  std::optional<std::string> from;  // Of a leaf: its value as JSON.
  std::optional<std::string> to;
};

// Lists each leaf, entry and presence container that differs. It overlooks what devices do not keep: the
// white space around a value, and whether a leaf is absent or has its default value.
std::vector<Change> changes(const Node& from, const Node& to);

// A line for each: "+ path: 1", "- path: 1", "~ path: 1 -> 2" or "~ path: moved".
std::string describe(const std::vector<Change>& changes);

}  // namespace interlock::yang
