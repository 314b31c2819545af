#include "tree/document.hpp"

#include <nlohmann/json.hpp>

namespace interlock::tree {
namespace {

std::string local_part(const std::string& name) { return name.substr(name.find(':') + 1); }

std::vector<const Json*> items_of(const Json& value) {
  if (!value.is_array()) return {&value};
  std::vector<const Json*> items;
  for (const Json& item : value) items.push_back(&item);
  return items;
}

void fill(Node& node, const Json& object) {
  for (const auto& [name, member] : object.items()) {
    const Shape& shape = *node.shape->find("", local_part(name));
    for (const Json* item : items_of(member)) {
      Node child = {.shape = &shape, .rank = next_rank()};
      if (shape.has_value()) {
        child.value = item->is_string() ? item->get<std::string>() : item->is_null() ? "" : item->dump();
      } else {
        child.value = std::to_string(child.rank);
        if (item->is_object()) fill(child, *item);
      }
      node.put(child);
    }
  }
}

}  // namespace

Document::Document(const Json& object) {
  define(definition_, {&object});
  shape_ = std::make_unique<Shape>(definition_, nullptr);
  shape_->grow(definition_);
  root_.shape = shape_.get();
  if (object.is_object()) fill(root_, object);
}

void Document::define(yang::Definition& parent, const std::vector<const Json*>& objects) {
  std::map<std::string, std::vector<const Json*>> members;
  for (const Json* object : objects) {
    if (!object->is_object()) continue;
    for (const auto& [name, member] : object->items())
      std::ranges::copy(items_of(member), std::back_inserter(members[local_part(name)]));
  }
  for (const auto& [name, values] : members) {
    const bool nested = std::ranges::any_of(values, [](const Json* value) { return value->is_object(); });
    yang::Definition& child = *parent.children.emplace_back(std::make_unique<yang::Definition>());
    child.kind = nested ? Shape::Kind::list : Shape::Kind::leaf_list;
    child.name = names_.emplace_back(name);
    child.parent = &parent;
    child.order = parent.children.size() - 1;
    child.user_ordered = true;
    define(child, values);
  }
}

}  // namespace interlock::tree
