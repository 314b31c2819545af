#include "tree/shape.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "tree/compiled.hpp"

namespace interlock::tree {

Shape::Shape(const yang::Definition& definition, const Shape* parent)
    : definition(&definition),
      parent(parent),
      kind(definition.kind),
      repeats(definition.repeats()),
      config(definition.config),
      user_ordered(definition.user_ordered),
      in_choice(!definition.cases.empty()),
      order(definition.order),
      keys(definition.keys),
      name(definition.name),
      member(definition.parent == nullptr ? "" : definition.member_name()),
      holds_state(!definition.config) {}

void Shape::grow(const yang::Definition& model) {
  std::vector<Shape*> sorted;
  for (const auto& child : model.children) {
    if (child->module == "ietf-yang-schema-mount") continue;  // libyang puts it in every schema.
    Shape& added = *children.emplace_back(std::make_unique<Shape>(*child, this));
    added.grow(*child);
    sorted.push_back(&added);
    holds_state |= added.holds_state;
    constrained |= added.constrained;
    const bool demands = added.rules && (added.rules->mandatory || added.rules->fewest > 0 ||
                                         added.kind == Kind::container || !added.defaults.empty());
    if (added.config && !added.is_key() && (demands || !added.demanding.empty()) &&
        (demands || added.kind == Kind::container)) {
      demanding.push_back(&added);
    }
  }
  by_name.assign(sorted.begin(), sorted.end());
  std::ranges::stable_sort(by_name, {}, &Shape::name);
  std::ranges::sort(sorted, {}, &Shape::member);
  for (std::uint32_t i = 0; i < sorted.size(); ++i) sorted[i]->slot = i;
  read_compiled(*this);
  constrained |= rules != nullptr;
}

bool Shape::belongs_to(std::string_view qualifier) const {
  return qualifier.empty() || qualifier == definition->module || qualifier == definition->xmlns ||
         qualifier == prefix_of(*definition);
}

const Shape* Shape::find(std::string_view qualifier, std::string_view child_name) const {
  const Shape* found = nullptr;
  for (auto at = std::ranges::lower_bound(by_name, child_name, {}, &Shape::name);
       at != by_name.end() && (*at)->name == child_name; ++at) {
    if ((*at)->belongs_to(qualifier) && (found == nullptr || (*at)->definition->module == definition->module))
      found = *at;
  }
  return found;
}

const Shape* Shape::find(std::string_view qualified_name) const {
  const std::size_t colon = qualified_name.find(':');
  return find(qualified_name.substr(0, colon == std::string_view::npos ? 0 : colon),
              qualified_name.substr(colon + 1));
}

const Shape& Shape::operator[](std::string_view child_name) const {
  const Shape* child = find(child_name);
  if (child == nullptr) reject("{} has no node named \"{}\"", definition->path(), child_name);
  return *child;
}

const Shape& unknown_shape() {
  static const yang::Definition definition = {.kind = Shape::Kind::leaf_list, .name = "(unknown)"};
  static const auto shape = [] {
    auto made = std::make_unique<Shape>(definition, nullptr);
    made->slot = UINT32_MAX;
    made->member = definition.name;
    return made;
  }();
  return *shape;
}

}  // namespace interlock::tree
