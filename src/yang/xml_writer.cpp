#include <fmt/format.h>

#include "yang/path.hpp"
#include "yang/xml.hpp"

namespace interlock::yang {
namespace {

// The attributes that put an entry in its place (RFC 7950, 7.7.9 and 7.8.6).
std::string placing(const Node& node, std::vector<Prefix>& prefixes) {
  const Definition& list = *node.definition;
  prefixes.push_back({"yang", "urn:ietf:params:xml:ns:yang:1"});
  if (node.place == Node::Place::first) return " yang:insert=\"first\"";
  if (list.has_value()) {
    return fmt::format(R"( yang:insert="after" yang:value="{}")",
                       escape_xml(xml_value(list, node.anchor, prefixes)));
  }
  prefixes.push_back({"_k", list.xmlns.begin()});  // libyang ends it with a NUL.
  std::string predicates;
  const char* key = node.anchor.c_str();
  for (std::size_t i = 0; i < list.keys; key += std::string_view(key).size() + 1, ++i) {
    const Definition& leaf = *list.children[i];
    predicates += predicate(fmt::format("_k:{}", leaf.name), xml_value(leaf, key, prefixes));
  }
  return fmt::format(R"( yang:insert="after" yang:key="{}")", escape_xml(predicates));
}

void write_element(const Node& node, Layout layout, std::size_t depth, std::string& out) {
  const Definition& definition = *node.definition;
  const bool indented = layout == Layout::indented;
  std::vector<Prefix> prefixes;
  std::string content;
  if (definition.has_value() && (!node.removes() || definition.repeats())) {
    const bool markup = definition.kind == Definition::Kind::any;
    content = markup ? node.value : escape_xml(xml_value(definition, node.value, prefixes));
  }
  if (indented) out.append(2 * depth, ' ');
  out.append("<").append(definition.name);
  if (definition.xmlns != definition.parent->xmlns)
    out += fmt::format(" xmlns=\"{}\"", escape_xml(definition.xmlns));
  if (node.removes() || node.operation == Node::Operation::replace) {
    prefixes.push_back({"nc", kNetconfNamespace.begin()});
    out += fmt::format(" nc:operation=\"{}\"", node.removes() ? "delete" : "replace");
  }
  if (node.place != Node::Place::any) out += placing(node, prefixes);
  for (const auto& [prefix, xmlns] : prefixes)
    out += fmt::format(" xmlns:{}=\"{}\"", prefix, escape_xml(xmlns));
  if (content.empty() && node.children.empty()) {
    out += "/>";
  } else {
    out.append(">").append(content);
    if (indented && content.empty()) out += '\n';
    for (const Node& child : node.children) write_element(child, layout, depth + 1, out);
    if (indented && content.empty()) out.append(2 * depth, ' ');
    out.append("</").append(definition.name).append(">");
  }
  if (indented) out += '\n';
}

}  // namespace

std::string to_xml(const Node& tree, Layout layout) {
  std::string out;
  for (const Node& child : tree.children) write_element(child, layout, 0, out);
  return out;
}

}  // namespace interlock::yang
