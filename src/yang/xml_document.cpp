#include "yang/xml_document.hpp"

#include <libxml/parser.h>
#include <libxml/tree.h>

#include <climits>

#include "base/error.hpp"

namespace interlock::yang {
namespace {

const char* chars(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

Element element_from(const xmlNode* node) {
  while (node != nullptr && node->type != XML_ELEMENT_NODE) node = node->next;
  return Element(node);
}

std::string text_from(const xmlNode* first) {
  std::string text;
  for (const xmlNode* node = first; node != nullptr; node = node->next) {
    if (node->type == XML_TEXT_NODE) text += chars(node->content);
  }
  return text;
}

}  // namespace

std::string_view Element::name() const { return node_ == nullptr ? "" : chars(node_->name); }

std::string_view Element::xmlns() const {
  return node_ == nullptr || node_->ns == nullptr ? "" : chars(node_->ns->href);
}

long Element::line() const { return xmlGetLineNo(node_); }

std::string Element::text() const { return node_ == nullptr ? "" : text_from(node_->children); }

std::string Element::word() const { return std::string(without_margins(text())); }

std::string Element::content() const {
  if (!first_child()) return escape_xml(word());
  const std::unique_ptr<xmlBuffer, void (*)(xmlBuffer*)> buffer(xmlBufferCreate(), xmlBufferFree);
  for (Element child = first_child(); child; child = child.next_sibling()) {
    // A copy declares the namespaces that the original inherits.
    xmlNode* copy = xmlDocCopyNode(const_cast<xmlNode*>(child.node_), node_->doc, 1);
    xmlNodeDump(buffer.get(), node_->doc, copy, 0, 0);
    xmlFreeNode(copy);
  }
  return chars(xmlBufferContent(buffer.get()));
}

std::optional<std::string> Element::attribute(std::string_view local_name) const {
  for (const xmlAttr* at = node_ == nullptr ? nullptr : node_->properties; at != nullptr; at = at->next) {
    if (chars(at->name) == local_name) return text_from(at->children);
  }
  return std::nullopt;
}

Element Element::operator[](std::string_view local_name) const {
  Element child = first_child();
  while (child && child.name() != local_name) child = child.next_sibling();
  return child;
}

std::vector<Element> Element::children(std::string_view local_name) const {
  std::vector<Element> found;
  for (Element child = first_child(); child; child = child.next_sibling()) {
    if (child.name() == local_name) found.push_back(child);
  }
  return found;
}

Element Element::first_child() const { return element_from(node_ == nullptr ? nullptr : node_->children); }

Element Element::next_sibling() const { return element_from(node_->next); }

std::vector<Prefix> Element::prefixes() const {
  std::vector<Prefix> found;
  for (const xmlNode* node = node_; node != nullptr && node->type == XML_ELEMENT_NODE; node = node->parent) {
    for (const xmlNs* ns = node->nsDef; ns != nullptr; ns = ns->next) {
      found.push_back({chars(ns->prefix), chars(ns->href)});
    }
  }
  return found;
}

XmlDocument::XmlDocument(std::string_view text, std::string_view source) : document_(nullptr, xmlFreeDoc) {
  [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
  constexpr int kOptions = XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_NOCDATA |
                           XML_PARSE_NOBLANKS | XML_PARSE_COMPACT | XML_PARSE_BIG_LINES;
  if (text.size() > INT_MAX) reject("{} is longer than 2 GiB", source);
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser(xmlNewParserCtxt(),
                                                                        xmlFreeParserCtxt);
  // The first error is the cause, and those that follow are its effects.
  std::string fault;
  parser->_private = &fault;
  parser->sax->serror = [](void* context, xmlError* error) {
    auto& first = *static_cast<std::string*>(static_cast<xmlParserCtxt*>(context)->_private);
    if (!first.empty() || error->level != XML_ERR_FATAL) return;
    const std::string_view message = error->message;
    first = fmt::format("{}: {}", error->line, message.substr(0, message.find('\n')));
  };
  document_.reset(xmlCtxtReadMemory(parser.get(), text.data(), static_cast<int>(text.size()), nullptr,
                                    nullptr, kOptions));
  if (!document_) reject("{}:{}", source, fault.empty() ? " there is no XML in it" : fault);
  if (document_->intSubset != nullptr) reject("{}: a DOCTYPE is not allowed", source);
}

Element XmlDocument::root() const { return Element(xmlDocGetRootElement(document_.get())); }

std::string escape_xml(std::string_view text) {
  xmlChar* escaped =
      xmlEncodeSpecialChars(nullptr, reinterpret_cast<const xmlChar*>(std::string(text).c_str()));
  std::string result = chars(escaped);
  xmlFree(escaped);
  return result;
}

}  // namespace interlock::yang
