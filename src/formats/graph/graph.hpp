#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "formats/inventory.hpp"

namespace interlock::formats {

// Turns the nodes and edges of a graph file, in any order, into devices and links. Labels repeat, so a node's
// identity is its id.
class Graph {
 public:
  explicit Graph(Inventory& inventory) : inventory_(inventory) {}

  // The device is named by the attribute `label` or `name`, or else by the id.
  void add_node(const std::string& id, Attributes attributes, const std::string& where);
  void add_edge(Link link, const std::string& where);

  // Throws an `input` error if an edge names a node that never came.
  void finish() const;

 private:
  Inventory& inventory_;
  std::unordered_set<std::string> ids_;
  std::vector<std::pair<std::string, std::string>> awaited_;  // An id, and where it was named.
};

}  // namespace interlock::formats
