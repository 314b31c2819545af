#include "service/changes.hpp"

#include <algorithm>

#include "tree/json.hpp"
#include "tree/route.hpp"

namespace interlock::service {
namespace {

using tree::Node;

void append_items(std::string& items, std::string_view more) {
  if (!items.empty() && !more.empty()) items += ',';
  items += more;
}

void append_change(std::string& items, std::string_view op, const std::string& path, const Node* from,
                   const Node* to, Changes::Maker maker) {
  append_items(items, R"({"op":")");
  append_quoted(items.append(op).append(R"(","path":)"), path);
  if (from != nullptr && from->shape->kind == tree::Shape::Kind::leaf)
    append_json(items += R"(,"from":)", *from);
  if (to != nullptr && to->shape->kind == tree::Shape::Kind::leaf) append_json(items += R"(,"to":)", *to);
  items += maker == Changes::Maker::script ? R"(,"unpushed":true})" : "}";
}

// Whether the entries that both have are in another order.
bool is_reordered(const Node& from, const Node& to, const tree::Shape& list) {
  auto was = from.entries(list);
  auto is = to.entries(list);
  std::erase_if(was, [&](const Node* entry) { return find(&to, *entry) == nullptr; });
  std::erase_if(is, [&](const Node* entry) { return find(&from, *entry) == nullptr; });
  return !std::ranges::equal(was, is, {}, &Node::value, &Node::value);
}

void list_changes(const Node* from, const Node* to, std::string& path, std::string& items, Changes& all,
                  Changes::Maker maker) {
  const tree::Shape* compared = nullptr;
  bool reordered = false;
  each_unshared(from, to, [&](const Node* was, const Node* is) {
    const Node& either = is != nullptr ? *is : *was;
    if (!either.shape->config) return;
    if (either.shape->mount) {
      std::string own_path;
      const std::string& device = (to != nullptr ? to : from)->value;
      list_changes(was, is, own_path, all.devices[device], all, maker);
      if (all.devices[device].empty()) all.devices.erase(device);
      return;
    }
    const std::size_t length = path.size();
    append_step(path += '/', either);
    if (was == nullptr || is == nullptr) {
      if (either.shape->kind != tree::Shape::Kind::container)
        append_change(items, was == nullptr ? "add" : "remove", path, was, is, maker);
    } else if (was->value != is->value) {
      append_change(items, "change", path, was, is, maker);
    } else if (was->rank != is->rank) {
      if (std::exchange(compared, is->shape) != is->shape) reordered = is_reordered(*from, *to, *compared);
      if (reordered) append_change(items, "move", path, was, is, maker);
    }
    list_changes(was, is, path, items, all, maker);
    path.resize(length);
  });
}

}  // namespace

Changes::Changes(const Node& from, const Node& to, Maker maker) {
  std::string path;
  list_changes(&from, &to, path, data, *this, maker);
}

void Changes::add(const Changes& later) {
  for (const auto& [device, items] : later.devices) append_items(devices[device], items);
  append_items(data, later.data);
}

void Changes::write(JsonWriter& out) const {
  out.key("devices").open('{');
  for (const auto& [device, items] : devices) out.key(device).open('[').raw(items).close(']');
  out.close('}').key("data").open('[').raw(data).close(']');
}

}  // namespace interlock::service
