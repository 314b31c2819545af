#pragma once

#include "tree/json.hpp"
#include "yang/schema.hpp"

namespace interlock::tree {

// The shapes of a module named m, given its body.
struct Model {
  explicit Model(const std::string& body)
      : schema({{"m", "", {"*"}}},
               [&](const std::string& name, const std::string&) {
                 return name == "m"
                            ? std::optional("module m { yang-version 1.1; namespace urn:m; prefix p; " +
                                            body + "}")
                            : std::nullopt;
               }),
        root(schema.root(), nullptr) {
    if (!schema.faults().empty()) throw std::runtime_error(schema.describe_faults());
    root.grow(schema.root());
  }

  Node parse(std::string_view text) const {
    Node tree = {.shape = &root};
    read_json(tree, nullptr, text, Trust::user, "test");
    return tree;
  }

  yang::Schema schema;
  Shape root;
};

}  // namespace interlock::tree
