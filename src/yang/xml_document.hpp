#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "yang/value.hpp"

struct _xmlDoc;
struct _xmlNode;

namespace interlock::yang {

// An element of an XmlDocument, which must outlive it. One that was not found is false, and has no name, text
// or children.
class Element {
 public:
  explicit Element(const _xmlNode* node = nullptr) : node_(node) {}
  explicit operator bool() const { return node_ != nullptr; }

  std::string_view name() const;
  std::string_view xmlns() const;
  long line() const;

  // The text directly inside it, and that without the white space around it.
  std::string text() const;
  std::string word() const;

  // The XML of all that is inside it.
  std::string content() const;

  // These look at local names only.
  std::optional<std::string> attribute(std::string_view local_name) const;
  Element operator[](std::string_view local_name) const;
  std::vector<Element> children(std::string_view local_name) const;

  Element first_child() const;
  Element next_sibling() const;

  // The namespace declarations in force, innermost first.
  std::vector<Prefix> prefixes() const;

 private:
  const _xmlNode* node_;
};

class XmlDocument {
 public:
  // Throws an `input` error that names `source` and the line for malformed text or a DOCTYPE, and for nesting
  // deeper than 256.
  XmlDocument(std::string_view text, std::string_view source);

  Element root() const;

 private:
  std::unique_ptr<_xmlDoc, void (*)(_xmlDoc*)> document_;
};

// `text` as the content of an element, or of an attribute in double quotes.
std::string escape_xml(std::string_view text);

}  // namespace interlock::yang
