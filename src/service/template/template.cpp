#include "service/template/template.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "service/package/package.hpp"
#include "yang/value.hpp"

namespace interlock::service {
namespace {

using Kind = Instruction::Kind;
using yang::without_margins;

// Where the first of `wanted` is that lies outside XPath's quotes, which only count within braces.
std::size_t find_outside(std::string_view text, char wanted, bool in_braces) {
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == wanted && (wanted == '}' || !in_braces)) return at;
    if (text[at] == '{' || text[at] == '}') in_braces = text[at] == '{';
    if (in_braces && (text[at] == '"' || text[at] == '\''))
      at = std::min(text.find(text[at], at + 1), text.size());
  }
  return std::string_view::npos;
}

// Those that mean something here, and those that devices and NSO add as remarks.
bool is_known_attribute(std::string_view name, bool in_template) {
  static const std::set<std::string_view> known = {
      "tags",       "operation",  "child-tags",  "inherit",       "insert",  "value", "guard",
      "annotation", "refcounter", "backpointer", "originalvalue", "default", "origin"};
  return known.contains(name) || name.starts_with("changed-") || name.starts_with("commit-") ||
         (in_template && (name == "when" || name == "foreach"));
}

class TemplateCompiler {
 public:
  // With no `modules`, braces are text.
  TemplateCompiler(const std::string& source, xpath::Prefixes modules)
      : source_(source), modules_(std::move(modules)) {}

  Instruction element(const Markup& markup) const {
    Instruction made = {
        .line = markup.line, .name = markup.name, .xmlns = markup.xmlns, .namespaces = markup.namespaces};
    const bool laid_out = modules_ || !markup.children.empty() || markup.text.starts_with('\n');
    made.text = text(markup, laid_out ? without_margins(markup.text) : markup.text);
    for (const auto& [name, value] : markup.attributes) {
      if (name == "tags" || name == "operation") made.tag = tag(markup, value);
      if (name == "child-tags") made.child_tag = tag(markup, value);
      if (name == "inherit") made.inherit = value == "true";
      if (name == "insert" || name == "value" || name == "guard") made.placing[name] = text(markup, value);
    }
    std::span<const Markup> rest = markup.children;
    made.body = block(rest, 0);
    if (!rest.empty())
      fault(rest.front(), fmt::format("<?{}?> belongs to nothing that is open", rest.front().name));
    return made;
  }

 private:
  [[noreturn]] void fault(const Markup& at, std::string_view message) const {
    reject("{}:{}: {}", source_, at.line, message);
  }

  Tag tag(const Markup& at, const std::string& word) const {
    static const std::map<std::string, Tag> tags = {{"merge", Tag::merge},   {"nocreate", Tag::nocreate},
                                                    {"create", Tag::create}, {"replace", Tag::replace},
                                                    {"delete", Tag::remove}, {"remove", Tag::remove}};
    const auto found = tags.find(std::string(without_margins(word)));
    if (found == tags.end())
      fault(at, fmt::format("\"{}\" is not one of merge, nocreate, create, replace and delete", word));
    return found->second;
  }

  Text text(const Markup& at, std::string_view rest) const {
    Text made;
    while (modules_ && rest.find('{') != std::string_view::npos) {
      made.literals.back() = rest.substr(0, rest.find('{'));
      rest.remove_prefix(rest.find('{') + 1);
      const std::size_t end = find_outside(rest, '}', true);
      if (end == std::string_view::npos) fault(at, "a { is not closed");
      auto prefixes = std::make_shared<std::map<std::string, std::string, std::less<>>>();
      for (const auto& [prefix, xmlns] : *at.namespaces) {
        if (modules_->contains(xmlns)) prefixes->emplace(prefix, modules_->at(xmlns));
      }
      made.expressions.emplace_back(std::string(rest.substr(0, end)), fmt::format("{}:{}", source_, at.line),
                                    prefixes);
      made.literals.emplace_back();
      rest.remove_prefix(end + 1);
    }
    made.literals.back() = rest;
    return made;
  }

  Instruction on_expression(Kind kind, const Markup& at, std::string_view argument) const {
    Instruction made = {.kind = kind, .line = at.line, .text = text(at, without_margins(argument))};
    if (!made.text.is_one_expression()) fault(at, fmt::format("<?{}?> takes one {{expression}}", at.name));
    return made;
  }

  // The attributes `foreach` and `when` are the older spelling of <?foreach?> and <?if?>.
  Instruction inner_element(const Markup& markup) const {
    for (const auto& [name, value] : markup.attributes) {
      if (!is_known_attribute(name, modules_ != nullptr))
        fault(markup, fmt::format("<{}> takes no attribute {}", markup.name, name));
    }
    Instruction made = element(markup);
    const auto wrap_in = [&](Instruction outer) {
      outer.body.push_back(std::move(made));
      made = std::move(outer);
    };
    if (markup.attributes.contains("when")) {
      wrap_in(on_expression(Kind::branch, markup, markup.attributes.at("when")));
      wrap_in({.kind = Kind::choice, .line = markup.line});
    }
    if (markup.attributes.contains("foreach"))
      wrap_in(on_expression(Kind::foreach, markup, markup.attributes.at("foreach")));
    return made;
  }

  Instruction assignment(const Markup& at, std::string_view argument) const {
    const std::size_t equals = argument.find('=');
    if (equals == std::string_view::npos) fault(at, "expected NAME=VALUE");
    return {.kind = Kind::set,
            .line = at.line,
            .name = std::string(without_margins(argument.substr(0, equals))),
            .text = text(at, without_margins(argument.substr(equals + 1)))};
  }

  static bool closes(const Markup& markup) {
    return markup.instruction &&
           (markup.name == "end" || markup.name == "else" || markup.name.starts_with("elif"));
  }

  // Takes what comes before the next instruction that closes a block.
  std::vector<Instruction> block(std::span<const Markup>& rest, int depth) const {
    constexpr int kMaxBlockDepth = 100;
    std::vector<Instruction> body;
    while (!rest.empty() && !closes(rest.front())) {
      const Markup& next = rest.front();
      if (depth > kMaxBlockDepth) fault(next, "instructions are nested too deeply");
      rest = rest.subspan(1);
      if (!next.instruction) {
        body.push_back(inner_element(next));
      } else if (modules_) {
        body.push_back(instruction(next, rest, depth + 1));
      }
    }
    return body;
  }

  void end(const Markup& opening, std::span<const Markup>& rest) const {
    if (rest.empty() || rest.front().name != "end")
      fault(opening, fmt::format("<?{}?> lacks its <?end?>", opening.name));
    rest = rest.subspan(1);
  }

  Instruction choice(const Markup& opening, std::span<const Markup>& rest, int depth) const {
    Instruction made = {.kind = Kind::choice, .line = opening.line};
    for (const Markup* at = &opening;; rest = rest.subspan(1)) {
      Kind kind = at->name == "else" ? Kind::otherwise : Kind::branch;
      if (at->name.ends_with("-ned-id")) kind = Kind::ned_id;
      if (at->name.ends_with("-ned-id-match")) kind = Kind::ned_id_match;
      made.body.push_back(kind == Kind::branch
                              ? on_expression(kind, *at, at->text)
                              : Instruction{.kind = kind, .line = at->line, .name = at->text});
      made.body.back().body = block(rest, depth);
      if (rest.empty() || rest.front().name == "end" || kind == Kind::otherwise) break;
      at = &rest.front();
    }
    end(opening, rest);
    return made;
  }

  // <?for start; {condition}; step?> is the start and then a loop, in a block of their own.
  Instruction counted_loop(const Markup& at, std::span<const Markup>& rest, int depth) const {
    std::vector<std::string_view> parts;
    for (std::string_view left = at.text;; left.remove_prefix(parts.back().size() + 1)) {
      parts.push_back(left.substr(0, find_outside(left, ';', false)));
      if (parts.back().size() == left.size()) break;
    }
    if (parts.size() == 1) parts = {"", parts[0], ""};
    if (parts.size() != 3) fault(at, "expected <?for NAME=VALUE; {CONDITION}; NAME=VALUE?>");
    Instruction loop = on_expression(Kind::loop, at, parts[1]);
    loop.body = block(rest, depth);
    end(at, rest);
    if (!without_margins(parts[2]).empty()) loop.body.push_back(assignment(at, parts[2]));
    Instruction made = {.kind = Kind::otherwise, .line = at.line};
    if (!without_margins(parts[0]).empty()) made.body.push_back(assignment(at, parts[0]));
    made.body.push_back(std::move(loop));
    return made;
  }

  Instruction instruction(const Markup& at, std::span<const Markup>& rest, int depth) const {
    if (at.name == "if" || at.name == "if-ned-id" || at.name == "if-ned-id-match")
      return choice(at, rest, depth);
    if (at.name == "for") return counted_loop(at, rest, depth);
    if (at.name == "set") return assignment(at, at.text);
    if (at.name == "set-context-node") return on_expression(Kind::set_context, at, at.text);
    if (at.name == "set-root-node") return on_expression(Kind::set_root, at, at.text);
    if (at.name == "copy-tree") return on_expression(Kind::copy_tree, at, at.text);
    if (at.name == "save-context") return {.kind = Kind::save_context, .line = at.line, .name = at.text};
    if (at.name == "switch-context") return {.kind = Kind::switch_context, .line = at.line, .name = at.text};
    if (at.name != "foreach") fault(at, fmt::format("there is no instruction <?{}?>", at.name));
    Instruction made = on_expression(Kind::foreach, at, at.text);
    made.body = block(rest, depth);
    end(at, rest);
    return made;
  }

  const std::string& source_;
  xpath::Prefixes modules_;
};

void note_namespaces(const Instruction& parent, Template& of) {
  for (const Instruction& child : parent.body) {
    if (names_namespace(child))
      of.namespaces.try_emplace(child.xmlns, Template::Use{child.line})
          .first->second.names.insert(child.name);
    note_namespaces(child, of);
  }
}

Macros macros_of(const Package& package) {
  Macros macros;
  for (const auto& [file, text] : package.files) {
    if (!file.starts_with("templates/") || text.find("<?macro") == std::string::npos) continue;
    Markup markup = parse_markup(text, package.source(file));
    macros.learn(markup, package.source(file));
  }
  return macros;
}

}  // namespace

Template::Template(const Package& package, const std::string& file, const xpath::Prefixes& modules)
    : source(package.source(file)), beside_python(package.has_python()) {
  Markup markup = parse_markup(package.files.at(file), source);
  Macros macros = macros_of(package);
  macros.learn(markup, source);
  macros.expand(markup, source);
  const auto root = std::ranges::find(markup.children, false, &Markup::instruction);
  if (root == markup.children.end() || (root->name != "config-template" && root->name != "config")) {
    reject("{}:{}: expected <config-template>", source, root == markup.children.end() ? 1 : root->line);
  }
  top = TemplateCompiler(source, modules).element(*root);
  note_namespaces(top, *this);
  auto& attributes = root->attributes;
  servicepoint = attributes["servicepoint"];
  attributes.try_emplace("cbtype", "create");
  attributes.try_emplace("componenttype", "*");
  if (!servicepoint.empty())
    callback =
        callback_name(attributes["cbtype"], servicepoint, attributes["componenttype"], attributes["state"]);
}

Template::Template(std::string_view document, std::string source) : source(std::move(source)), plain(true) {
  const Markup markup = parse_markup(document, this->source);
  const Markup* inner = &markup;
  for (const std::string_view wrapper : {"rpc-reply", "data", "config"}) {
    if (inner->children.size() == 1 && inner->children[0].name == wrapper) inner = inner->children.data();
  }
  top = TemplateCompiler(this->source, nullptr).element(*inner);
}

bool names_namespace(const Instruction& element) {
  return !element.xmlns.empty() && element.xmlns != "http://tail-f.com/ns/config/1.0" &&
         element.xmlns != "http://tail-f.com/ns/ncs" &&
         element.xmlns != "urn:ietf:params:xml:ns:netconf:base:1.0";
}

const tree::Shape* shape_of(const Instruction& element, const tree::Shape& parent) {
  return parent.find(names_namespace(element) ? std::string_view(element.xmlns) : "", element.name);
}

}  // namespace interlock::service
