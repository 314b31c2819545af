#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "xpath/expression.hpp"
#include "yang/definition.hpp"

namespace interlock::tree {

struct Shape;

struct Condition {
  xpath::Expression expression;
  std::string message;       // Of a `must`: its error-message, if any.
  bool from_parent = false;  // Of a `when`: its context is the parent of the node that it governs.
};

// What YANG demands of a node beyond its type.
struct Rules {
  struct Choice {
    const void* identity;
    std::string name;
    std::vector<yang::Definition::Case> within;
    std::vector<Condition> whens;
  };

  bool mandatory = false;
  std::size_t fewest = 0;
  std::size_t most = SIZE_MAX;
  std::vector<Condition> musts;
  std::vector<Condition> whens;
  std::vector<xpath::Expression> target;  // None or one: selects what a leafref's value refers to.
  std::string target_path;
  bool requires_target = false;
  std::vector<std::vector<std::vector<const Shape*>>> uniques;  // For each, the ways down to its leaves.
  std::vector<Choice> mandatory_choices;                        // Among its children.
};

// A definition with what trees of it need to know. Shapes point at each other, and so never move.
struct Shape {
  using Kind = yang::Definition::Kind;

  Shape(const yang::Definition& definition, const Shape* parent);
  Shape(const Shape&) = delete;
  Shape& operator=(const Shape&) = delete;

  // Adds a child for each of `model`'s, and so on down.
  void grow(const yang::Definition& model);

  // The child of that name, or null. `qualifier` is a module's name, prefix or namespace, or empty for any.
  const Shape* find(std::string_view qualifier, std::string_view child_name) const;
  const Shape* find(std::string_view qualified_name) const;
  const Shape& operator[](std::string_view child_name) const;
  bool belongs_to(std::string_view qualifier) const;

  bool has_value() const { return kind >= Kind::leaf; }
  bool is_key() const { return parent != nullptr && order < parent->keys; }
  bool excludes(const Shape& sibling) const { return definition->excludes(*sibling.definition); }

  const yang::Definition* definition;
  const Shape* parent;
  Kind kind;
  bool repeats;
  bool numeric = false;  // Its entries are told apart by one whole number.
  bool config;
  bool user_ordered;
  bool in_choice;
  std::uint32_t slot = 0;  // Its place among its siblings in the order of their `member`s.
  std::size_t order;
  std::size_t keys;
  std::string_view name;
  std::string member;  // Its name in RFC 7951.
  std::vector<std::unique_ptr<Shape>> children;
  std::vector<const Shape*> by_name;

  std::vector<std::string> defaults;
  std::vector<const void*> default_cases;  // Those of its cases that are their choice's default.
  std::unique_ptr<Rules> rules;            // Null if there are none.
  std::vector<const Shape*> demanding;     // The children that may be at fault for being absent.
  bool constrained = false;                // It or something under it has rules.
  bool holds_state;                        // It or something under it is operational.

  // Set by whoever assembles the model.
  bool mount = false;  // It holds a device's tree, and is the root for the expressions in that.
  bool fixed = false;  // Its nodes mirror the inventory, and edits neither make nor remove them.
  bool unit = false;   // Each of its nodes is stored and locked on its own.
  bool holds_units = false;
  bool holds_services = false;
  std::string servicepoint;
};

// The shape of members that no module defines, which a device's tree keeps all the same. The value of such a
// node is the member's JSON text, with its name.
const Shape& unknown_shape();

}  // namespace interlock::tree
