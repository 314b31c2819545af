#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "yang/node.hpp"

namespace interlock::yang {

// Where data comes from, which decides how it is checked.
enum class Origin {
  user,  // Anything that the schema does not allow is an error. A secret's reference may stand for any value.
  device,  // Devices break their own schemas: faulty values are kept as text, and unknown nodes are left out.
  store,   // It was checked on its way in.
};

// An XML namespace declaration. The default namespace has a null prefix.
struct Prefix {
  const char* prefix;
  const char* xmlns;
};

inline bool is_reference(std::string_view value) { return value.starts_with("secret:"); }

// `text` without the white space around it.
std::string_view without_margins(std::string_view text);

// A leaf or leaf-list entry with the canonical form of `text`. That names modules as RFC 7951 does or, if
// `prefixes` has any, as XML does. Throws an `input` error, which quotes no secret.
Node make_leaf(const Definition& definition, std::string_view text, Origin origin,
               std::span<const Prefix> prefixes = {});

// A canonical value as XML has it. Adds the declarations that it needs to `prefixes`.
std::string xml_value(const Definition& definition, const std::string& value, std::vector<Prefix>& prefixes);

// Puts the children of a node that was just read in order. Throws an `input` error for a missing key and,
// from a user, for a node given twice or two cases of one choice.
void finish_reading(Node& node, Origin origin);

}  // namespace interlock::yang
