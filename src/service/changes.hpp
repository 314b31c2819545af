#pragma once

#include <map>

#include "base/json_writer.hpp"
#include "tree/node.hpp"

namespace interlock::service {

// How configuration changed, for people: {"op", "path", "from", "to"} for each leaf, entry and presence
// container. An op is add, remove, change or move.
struct Changes {
  // A script's are those that it committed earlier and did not push. They also have "unpushed": true.
  enum class Maker { stage, script };

  Changes() = default;
  Changes(const tree::Node& from, const tree::Node& to, Maker maker = Maker::stage);

  void add(const Changes& later);

  // The members "devices", which has a list for each, and "data".
  void write(JsonWriter& out) const;

  // Items of JSON arrays. A device's paths start from its own tree.
  std::map<std::string, std::string> devices;
  std::string data;
};

}  // namespace interlock::service
