#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "region/name_index.hpp"

// Cuts a fleet of any size into as many parts as a person can take in, along the seams of its names.

namespace interlock::atlas {

using region::NameId;

inline constexpr std::size_t kMostGroups = 150;

// The order in which people count: sw2 comes before sw10.
bool counts_before(std::string_view a, std::string_view b);

struct Member {
  NameId id;
  std::string_view name;
  std::string_view value;  // Of an attribute to group by first, as JSON. Empty if it has none.
};

struct Group {
  std::string label;
  std::span<const Member> members;
};

// `members` are in counting order, by value and then by name. Gives at most kMostGroups runs of them, and at
// least two unless there are fewer members. A group of one has its device's name.
std::vector<Group> split(std::span<const Member> members);

}  // namespace interlock::atlas
