#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "yang/xml_document.hpp"

// Config trees and edits as NETCONF's XML.

namespace interlock::yang {

inline constexpr std::string_view kNetconfNamespace = "urn:ietf:params:xml:ns:netconf:base:1.0";

// An element of a device's configuration that its schema does not define.
struct Unknown {
  const Definition* parent;
  std::string name;
};

// The tree that a device gave as the children of `data`. Adds what it leaves out to `unknown`.
Node read_device_xml(const Definition& root, Element data, std::vector<Unknown>& unknown);

// The edit in a user's text: top-level nodes, alone or inside <config>, <data> or <rpc-reply>. It follows
// NETCONF's `operation` attributes. Throws an `input` error that names `source` and the line.
Node read_xml(const Definition& root, std::string_view text, std::string_view source);

enum class Layout { compact, indented };

// The children of a tree or of an edit. A removal is NETCONF's `delete`, which every version has.
std::string to_xml(const Node& tree, Layout layout = Layout::compact);

}  // namespace interlock::yang
