#include "yang/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "yang/xml_document.hpp"

namespace interlock::yang {
namespace {

Node read_json_leaf(const Definition& definition, const Json& value, Origin origin) {
  const bool empty = value.is_array() && value.size() == 1 && value[0].is_null();
  if (!empty && (value.is_null() || value.is_structured())) {
    reject("{} takes one value, not {}", definition.path(), value.type_name());
  }
  if (definition.kind == Definition::Kind::any) {
    const XmlDocument content(fmt::format("<any>{}</any>", value.is_string() ? value.get<std::string>() : ""),
                              definition.path());
    return {.definition = &definition, .value = content.root().content()};
  }
  Node leaf = value.is_string() ? make_leaf(definition, value.get_ref<const std::string&>(), origin)
                                : make_leaf(definition, empty ? "" : value.dump(), origin);
  if (origin == Origin::store && !value.is_string()) {
    leaf.form = empty ? Node::Form::empty : value.is_boolean() ? Node::Form::boolean : Node::Form::number;
  }
  return leaf;
}

void read_members(Node& node, const Json& object, Origin origin);

void read_member(const Definition& definition, const Json& value, Origin origin,
                 std::vector<Node>& siblings) {
  const auto read_one = [&](const Json& one) {
    if (definition.has_value()) return siblings.push_back(read_json_leaf(definition, one, origin));
    read_members(siblings.emplace_back(Node{.definition = &definition}), one, origin);
    finish_reading(siblings.back(), origin);
  };
  if (definition.repeats() && value.is_array()) {
    siblings.reserve(siblings.size() + value.size());
    std::ranges::for_each(value, read_one);
  } else {
    read_one(value);
  }
}

void read_members(Node& node, const Json& object, Origin origin) {
  const Definition& parent = *node.definition;
  if (!object.is_object()) reject("{} takes an object, not {}", parent.path(), object.type_name());
  node.children.reserve(object.size());
  for (const auto& [name, value] : object.get_ref<const Json::object_t&>()) {
    const Definition* definition = parent.find(name);
    if (definition != nullptr && definition->config) {
      read_member(*definition, value, origin, node.children);
    } else if (origin == Origin::user) {
      reject("{} has no configuration node named \"{}\"", parent.path(), name);
    }
  }
}

void write_json(const Node& node, std::string& out) {
  if (node.definition->has_value()) {
    if (node.form == Node::Form::text) return append_quoted(out, node.value);
    out += node.form == Node::Form::empty ? "[null]" : node.value;
    return;
  }
  std::vector<std::pair<std::string, std::span<const Node>>> members;
  for (auto rest = std::span(node.children); !rest.empty();
       rest = rest.subspan(members.back().second.size())) {
    const Definition* definition = rest[0].definition;
    const auto end =
        std::ranges::find_if(rest, [&](const Node& next) { return next.definition != definition; });
    members.emplace_back(definition->member_name(), std::span(rest.begin(), end));
  }
  std::ranges::sort(members, {}, [](const auto& member) -> const std::string& { return member.first; });
  out += '{';
  for (const auto& [name, nodes] : members) {
    const bool repeats = nodes[0].definition->repeats();
    out.append("\"").append(name).append(repeats ? "\":[" : "\":");
    for (const Node& one : nodes) {
      write_json(one, out);
      out += ',';
    }
    if (repeats) out.replace(out.size() - 1, 1, "],");
  }
  if (!members.empty()) out.pop_back();
  out += '}';
}

}  // namespace

Node read_json(const Definition& root, const Json& document, Origin origin) {
  Node tree = {.definition = &root};
  if (!document.is_null()) read_members(tree, document, origin);
  finish_reading(tree, origin);
  return tree;
}

Node read_json_at(const Location& location, const Json& value) {
  const Definition& definition = location.definition();
  std::vector<Node> nodes;
  if (location.names_all_entries() || definition.has_value()) {
    Node parent = {.definition = definition.parent};
    if (location.names_all_entries()) parent = location.last_step();
    read_member(definition, value, Origin::user, parent.children);
    if (location.names_all_entries()) finish_reading(parent, Origin::user);
    std::ranges::copy_if(parent.children, std::back_inserter(nodes),
                         [&](const Node& child) { return child.definition == &definition; });
  } else {
    Node& node = nodes.emplace_back(Node{.definition = &definition});
    read_members(node, value, Origin::user);
    for (const Node& key : location.last_step().children) {
      if (std::ranges::count(node.children, key.definition, &Node::definition) == 0)
        node.children.push_back(key);
    }
    finish_reading(node, Origin::user);
  }
  if (!location.names_all_entries() && (nodes.size() != 1 || nodes[0].key() != location.last_step().key())) {
    reject("{}: the path names one entry and the data another", definition.path());
  }
  return location.merging(std::move(nodes));
}

std::string json_text(const Node& node) {
  std::string text;
  write_json(node, text);
  return text;
}

Json to_json(const Node& node) { return Json::parse(json_text(node)); }

Json to_json_at(const Location& location, const Node& tree) {
  Json found;
  for (const Node& node : location.find(tree)) {
    (location.names_all_entries() ? found.emplace_back() : found) = to_json(node);
  }
  return found;
}

}  // namespace interlock::yang
