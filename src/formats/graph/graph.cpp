#include "formats/graph/graph.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::formats {

void Graph::add_node(const std::string& id, Attributes attributes, const std::string& where) {
  if (id.empty()) reject("{}: this node has no id", where);
  if (!ids_.insert(id).second) reject("{}: another node already has the id {}", where, quote(id));
  const JsonView label = JsonView(attributes).first_of({"label", "Label", "name", "Name"});
  std::string name(trimmed(label.is_null() ? id : label.text()));
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, ' ');
  Device device = {std::move(name), id, std::move(attributes)};
  device.unresolved = placeholders_in(device.attributes);
  inventory_.add(std::move(device), where);
}

void Graph::add_edge(Link link, const std::string& where) {
  for (const std::string& id : {link.a.id, link.z.id}) {
    if (!ids_.contains(id)) awaited_.emplace_back(id, where);
  }
  inventory_.add(std::move(link), where);
}

void Graph::finish() const {
  inventory_.renumbers = true;
  for (const auto& [id, where] : awaited_) {
    if (!ids_.contains(id))
      reject("{}: this edge names the node {}, which is not declared", where, quote(id));
  }
}

}  // namespace interlock::formats
