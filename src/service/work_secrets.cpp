// What a Work does about the secrets in an edit.

#include <algorithm>

#include "base/error.hpp"
#include "service/work.hpp"
#include "tree/route.hpp"
#include "yang/reference.hpp"

namespace interlock::service {
namespace {

using tree::Node;
using tree::Route;

// The routes to the nodes under `node` that pass the test.
template <typename Test>
void find_routes(const Node& node, const Test& test, Route& route, std::vector<Route>& found) {
  node.children.each([&](const Node& child) {
    const bool passes = test(child);
    if (!passes && child.children.empty()) return;
    route.push_back(child.stem());
    if (passes) found.push_back(route);
    find_routes(child, test, route, found);
    route.pop_back();
  });
}

template <typename Test>
std::vector<Route> routes_to(const Node& root, const Test& test) {
  Route route;
  std::vector<Route> found;
  find_routes(root, test, route, found);
  return found;
}

// A leaf has one value, and an entry one for each key.
std::size_t values_in(const Node& node) { return std::max<std::size_t>(node.shape->keys, 1); }

bool is_bare_secret(const Node& node, std::size_t index) {
  const tree::Shape& leaf = node.shape->keys > 0 ? *node.shape->children[index] : *node.shape;
  return leaf.definition->secret && !node.key_value(index).empty() &&
         !yang::is_reference(node.key_value(index));
}

bool has_bare_secret(const Node& node) {
  for (std::size_t i = 0; i < values_in(node); ++i) {
    if (is_bare_secret(node, i)) return true;
  }
  return false;
}

void conceal_values(Node& node, const Surroundings& outside) {
  if (!has_bare_secret(node)) return;
  std::string values;
  for (std::size_t i = 0; i < values_in(node); ++i) {
    if (i > 0) values += '\0';
    values += is_bare_secret(node, i) ? outside.conceal(node.key_value(i)) : std::string(node.key_value(i));
  }
  node.value = std::move(values);
}

bool makes_server_read(std::string_view value) {
  return value.starts_with("secret:file:") || value.starts_with("secret:env:");
}

bool is_spelt_out(std::string_view reference, const Catalog& catalog) {
  for (const auto& [name, package] : catalog.packages()) {
    for (const auto& [file, text] : package->files) {
      if (yang::spells_out(text, reference)) return true;
    }
  }
  return false;
}

}  // namespace

void Work::conceal(Edit& edit) const {
  // From the last, so that an entry gets its new key only when all in it has been found.
  std::vector<Route> secrets = routes_to(edit.writes, has_bare_secret);
  std::ranges::reverse(secrets);
  for (Route& route : secrets) {
    Node node = *find(edit.writes, route);
    erase(edit.writes, route);
    conceal_values(node, outside);
    route.back() = node.stem();
    open(edit.writes, route) = node;
  }
  for (Removal& removal : edit.removals) {
    for (Node& step : removal.route) conceal_values(step, outside);
  }
  for (Placement& placement : edit.placements) {
    for (Node& step : placement.route) conceal_values(step, outside);
  }
}

void Work::check_references(const Edit& output) {
  const auto is_made_up = [&](const Node& node) {
    for (std::size_t i = 0; i < values_in(node); ++i) {
      const std::string_view value = node.key_value(i);
      if (!makes_server_read(value) || reads.references.contains(value)) continue;
      if (!is_spelt_out(value, *state.catalog)) return true;
      reads.references.emplace(value);
    }
    return false;
  };
  for (const Route& route : routes_to(output.writes, is_made_up)) {
    fail(Error::Kind::refused,
         "{}: a service may copy a secret:file: or secret:env: reference, or have it whole in its package, "
         "but not put one together; for that there are secret:store: and secret:command:",
         to_path(route));
  }
}

}  // namespace interlock::service
