#pragma once

#include <optional>
#include <set>

#include "service/template/markup.hpp"
#include "tree/shape.hpp"

namespace interlock::service {

class Catalog;
struct Package;

// Literal text with {expressions}: one more literal than expressions.
struct Text {
  std::vector<std::string> literals = {""};
  std::vector<xpath::Expression> expressions;

  bool is_one_expression() const {
    return expressions.size() == 1 && literals[0].empty() && literals[1].empty();
  }
};

enum class Tag : std::uint8_t { inherited, merge, nocreate, create, replace, remove };

struct Instruction {
  // clang-format off
  enum class Kind : std::uint8_t {
    element,
    choice,  // Its body is branches, of which the first that holds is taken.
    branch, ned_id, ned_id_match, otherwise,
    foreach,
    loop,  // Its body ends with the step.
    copy_tree,
    set, set_context, set_root, save_context, switch_context,
  };
  // clang-format on

  Kind kind = Kind::element;
  Tag tag = Tag::inherited;
  Tag child_tag = Tag::inherited;
  std::optional<bool> inherit;
  long line = 0;
  std::string name;  // Of an element, a variable or a context, or the ids or pattern of a device's model.
  std::string xmlns;
  Text text;
  std::map<std::string, Text> placing;  // The attributes insert, value and guard.
  Markup::Namespaces namespaces;
  std::vector<Instruction> body;
};

// An XML template, or a plain XML document, in which braces are only text. Errors are of kind `input`, and
// name the file and line.
struct Template {
  // `modules` has the name of each module by its namespace.
  Template(const Package& package, const std::string& file, const xpath::Prefixes& modules);
  Template(std::string_view document, std::string source);

  // Why an element can have no value, which is an error once it is reached.
  using DeadEnds = std::map<const Instruction*, std::string>;

  // How a namespace is used.
  struct Use {
    long line = 0;  // The first.
    std::set<std::string> names;
  };

  std::string source;
  std::string servicepoint;
  std::string callback;  // The name of what it is registered as, if anything.
  Instruction top;
  std::map<std::string, Use, std::less<>> namespaces;  // That its elements name. None if it is plain.
  DeadEnds dead_ends;
  bool plain = false;
  bool beside_python = false;  // Its package has Python that may apply it.
};

// People leave a namespace out, or let that of an enclosing element stand. So does a macro.
bool names_namespace(const Instruction& element);

// The child that an element names, or null.
const tree::Shape* shape_of(const Instruction& element, const tree::Shape& parent);

// Checks the names, literal values and paths against the service modules and the device models. Returns
// the values whose paths fail only because a key has moved the context: packages that work under NSO have
// such paths in parts that they never reach.
Template::DeadEnds check_template(const Template& checked, const Catalog& catalog);

}  // namespace interlock::service
