#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace interlock::service {

// An XML element or processing instruction.
struct Markup {
  using Namespaces = std::shared_ptr<const std::map<std::string, std::string>>;  // By prefix.

  bool instruction = false;
  std::string name;
  std::string xmlns;
  std::string text;
  std::map<std::string, std::string> attributes;  // By local name.
  Namespaces namespaces;
  std::vector<Markup> children;
  long line = 0;
};

// A nameless element that holds all that is at the top of the text. Throws an `input` error that names
// `source` and the line.
Markup parse_markup(std::string_view text, const std::string& source);

// The macros of one package.
class Macros {
 public:
  // Takes the definitions out of `parent`, at any depth.
  void learn(Markup& parent, const std::string& source);

  // Puts a macro's body in place of each <?expand?>.
  void expand(Markup& parent, const std::string& source, int depth = 0);

 private:
  using Arguments = std::map<std::string, std::string>;

  struct Macro {
    std::vector<std::string> required;
    Arguments defaults;
    std::vector<Markup> body;
  };

  Markup instantiate(const Markup& call, const std::string& source) const;

  std::map<std::string, Macro> macros_;
  std::size_t expansions_ = 0;
};

}  // namespace interlock::service
