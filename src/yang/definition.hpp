#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct lysc_node;

namespace interlock::yang {

// What a schema says of one kind of data node. Choices and cases have no definitions of their own. The
// Schema owns it, and the text that it points to.
struct Definition {
  enum class Kind { container, presence, list, leaf, leaf_list, any };

  struct Case {
    const void* choice;
    const void* branch;
  };

  Kind kind = Kind::container;
  std::string_view name;  // Empty for the root, which holds every module's top-level nodes.
  std::string_view module;
  std::string_view xmlns;
  const lysc_node* compiled = nullptr;

  const Definition* parent = nullptr;
  std::size_t order = 0;  // Its place among the parent's children.
  std::size_t keys = 0;   // Of a list: how many of its children, which come first, are keys.
  std::vector<std::unique_ptr<Definition>> children;
  std::vector<Case> cases;  // That lie between it and its parent.

  bool config = true;
  bool user_ordered = false;
  bool prefixed = false;  // Its values may name modules, as identities and instance identifiers do.
  bool secret = false;
  std::optional<std::string> default_value;

  bool has_value() const { return kind >= Kind::leaf; }
  bool repeats() const { return kind == Kind::list || kind == Kind::leaf_list; }
  bool is_key() const { return parent != nullptr && order < parent->keys; }

  // Whether the two siblings are in different cases of one choice.
  bool excludes(const Definition& sibling) const;

  // The child named "module:name" or "name", or null. A plain name is of this node's module if that has such
  // a child, else of the only module that has; an `input` error is thrown if several have.
  const Definition* find(std::string_view qualified_name) const;
  const Definition* find_in_namespace(std::string_view child_xmlns, std::string_view child_name) const;

  // Its name in RFC 7951: with its module where that differs from its parent's.
  std::string member_name() const;

  // "/module:a/b", or "/" for the root.
  std::string path() const;
};

}  // namespace interlock::yang
