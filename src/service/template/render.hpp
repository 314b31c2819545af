#pragma once

#include <set>

#include "service/fastmap/edit.hpp"
#include "service/template/template.hpp"
#include "tree/evaluate.hpp"
#include "tree/route.hpp"

namespace interlock::service {

// What a template is applied with.
struct Rendering {
  const Catalog& catalog;
  tree::Cursor service;  // The first context node and root. For a plain document, the root of the data.
  tree::Variables variables;
  const tree::Allocate* allocate = nullptr;
  std::set<std::string>* visited = nullptr;  // Is told of each device whose tree the template looks at.
  const tree::Node* owned = nullptr;  // What the instance wrote last time, which it may `create` again.
  tree::Sighted sighted;
};

// Adds what the template writes to `edit`. Throws an `input` error that names the file, line and node.
void render(const Template& body, const Rendering& rendering, Edit& edit);

}  // namespace interlock::service
