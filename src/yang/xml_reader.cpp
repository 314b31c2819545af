#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "yang/xml.hpp"

namespace interlock::yang {
namespace {

class XmlReader {
 public:
  XmlReader(Origin origin, std::vector<Unknown>* unknown) : origin_(origin), unknown_(unknown) {}

  void read_children(Node& node, Element element) {
    const Definition& parent = *node.definition;
    for (Element child = element.first_child(); child; child = child.next_sibling()) {
      at_ = child;
      if (const Definition* definition = definition_of(child, parent);
          definition != nullptr && definition->config) {
        node.children.push_back(read(*definition, child));
      } else if (origin_ == Origin::user) {
        reject("{} has no configuration node named \"{}\"{}", parent.path(), child.name(),
               lacks_namespace(child) ? "" : fmt::format(" in the namespace {}", child.xmlns()));
      } else if (definition == nullptr && is_new(parent, child.name())) {
        unknown_->push_back({&parent, std::string(child.name())});
      }
    }
    at_ = element;
    finish_reading(node, origin_);
  }

  // The element that was being read when an error was thrown.
  Element at() const { return at_; }

 private:
  static bool lacks_namespace(Element element) {
    return element.xmlns().empty() || element.xmlns() == kNetconfNamespace;
  }

  static const Definition* definition_of(Element element, const Definition& parent) {
    return lacks_namespace(element) ? parent.find(element.name())
                                    : parent.find_in_namespace(element.xmlns(), element.name());
  }

  bool is_new(const Definition& parent, std::string_view name) const {
    return std::ranges::none_of(
        *unknown_, [&](const Unknown& seen) { return seen.parent == &parent && seen.name == name; });
  }

  static Node::Operation operation_of(Element element) {
    using enum Node::Operation;
    static const std::map<std::string, Node::Operation> operations = {{"merge", merge},
                                                                      {"replace", replace},
                                                                      {"create", create},
                                                                      {"remove", remove},
                                                                      {"delete", remove_existing}};
    const auto found = operations.find(element.attribute("operation").value_or("merge"));
    if (found == operations.end()) reject("an operation is merge, replace, create, remove or delete");
    if (element.attribute("insert")) reject("to order entries, replace their list; `insert` is not read");
    return found->second;
  }

  Node read(const Definition& definition, Element element) {
    const auto operation = origin_ == Origin::user ? operation_of(element) : Node::Operation::merge;
    Node node = {.definition = &definition, .operation = operation};
    if (definition.kind == Definition::Kind::any) {
      node.value = element.content();
    } else if (!definition.has_value()) {
      if (origin_ == Origin::user && !element.word().empty()) reject("{} takes no text", definition.path());
      read_children(node, element);
    } else if (!node.removes() || definition.repeats() || definition.is_key()) {
      if (origin_ == Origin::user && element.first_child()) reject("{} takes only text", definition.path());
      const std::string text = element.text();
      // Pretty-printers, devices' own among them, put long values on lines of their own.
      node = make_leaf(definition, text.starts_with("\n ") ? without_margins(text) : text, origin_,
                       definition.prefixed ? element.prefixes() : std::vector<Prefix>());
      if (!definition.is_key()) node.operation = operation;
    }
    return node;
  }

  Origin origin_;
  std::vector<Unknown>* unknown_;
  Element at_;
};

// XML allows one top-level element, and a configuration has many. The lines keep their numbers.
std::string as_one_element(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string declaration;
  std::string rest(text);
  if (without_margins(text).starts_with("<?xml") && text.find("?>") != std::string_view::npos) {
    const std::size_t start = text.find("<?xml");
    declaration = text.substr(start, text.find("?>") + 2 - start);
    rest.erase(start, declaration.size());
  }
  return fmt::format("{}<config xmlns:nc=\"{}\">{}</config>", declaration, kNetconfNamespace, rest);
}

}  // namespace

Node read_device_xml(const Definition& root, Element data, std::vector<Unknown>& unknown) {
  Node tree = {.definition = &root};
  XmlReader(Origin::device, &unknown).read_children(tree, data);
  return tree;
}

Node read_xml(const Definition& root, std::string_view text, std::string_view source) {
  const XmlDocument document(as_one_element(text), source);
  Element top = document.root();
  for (const std::string_view wrapper : {"rpc-reply", "data", "config"}) {
    const Element inner = top.first_child();
    if (inner.name() == wrapper && !inner.next_sibling() &&
        root.find_in_namespace(inner.xmlns(), wrapper) == nullptr) {
      top = inner;
    }
  }
  if (!top.word().empty()) reject("{}: expected XML elements, not plain text", source);
  Node edit = {.definition = &root};
  XmlReader reader(Origin::user, nullptr);
  try {
    reader.read_children(edit, top);
  } catch (const Error& error) {
    reject("{}:{}: {}", source, reader.at().line(), error.what());
  }
  return edit;
}

}  // namespace interlock::yang
