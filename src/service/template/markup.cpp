#include "service/template/markup.hpp"

#include <libxml/parser.h>

#include <algorithm>

#include "base/error.hpp"
#include "yang/value.hpp"

namespace interlock::service {
namespace {

constexpr int kMaxMacroDepth = 30;
constexpr std::size_t kMaxExpansions = 100'000;

std::string_view view_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

// Builds the markup as libxml2 reads, with no tree of its own in between.
struct MarkupBuilder {
  static MarkupBuilder& of(void* parser) {
    return *static_cast<MarkupBuilder*>(static_cast<xmlParserCtxt*>(parser)->_private);
  }

  static Markup& add(void* parser, const xmlChar* name) {
    Markup& parent = *of(parser).open.back();
    return parent.children.emplace_back(Markup{.name = std::string(view_of(name)),
                                               .namespaces = parent.namespaces,
                                               .line = static_cast<xmlParserCtxt*>(parser)->input->line});
  }

  static void start(void* parser, const xmlChar* name, const xmlChar*, const xmlChar* xmlns, int declared,
                    const xmlChar** declarations, int given, int, const xmlChar** attributes) {
    Markup& element = add(parser, name);
    element.xmlns = view_of(xmlns);
    if (declared > 0) {
      auto more = std::make_shared<std::map<std::string, std::string>>(*element.namespaces);
      for (int i = 0; i < declared; ++i)
        (*more)[std::string(view_of(declarations[2 * i]))] = view_of(declarations[2 * i + 1]);
      element.namespaces = std::move(more);
    }
    for (int i = 0; i < given; ++i) {
      element.attributes[std::string(view_of(attributes[5 * i]))].assign(attributes[5 * i + 3],
                                                                         attributes[5 * i + 4]);
    }
    of(parser).open.push_back(&element);
  }

  std::vector<Markup*> open;
  std::string fault;
};

// "name a b='c d' e=f" as its name and then each parameter, with its value if it has one.
std::vector<std::pair<std::string, std::optional<std::string>>> words_of(std::string_view text) {
  std::vector<std::pair<std::string, std::optional<std::string>>> words;
  const auto take = [&](std::size_t length, std::size_t dropped) {
    std::string word(text.substr(0, length));
    text = yang::without_margins(text.substr(std::min(word.size() + dropped, text.size())));
    return word;
  };
  for (take(0, 0); !text.empty();) {
    words.emplace_back(take(text.find_first_of(" \t\r\n="), 0), std::nullopt);
    if (!text.starts_with('=')) continue;
    take(0, 1);
    const bool quoted = text.starts_with('\'') || text.starts_with('"');
    words.back().second =
        quoted ? take(text.find(text[0], 1), 1).substr(1) : take(text.find_first_of(" \t\r\n"), 0);
  }
  if (words.empty()) words.emplace_back();
  return words;
}

void substitute(std::string& text, const std::map<std::string, std::string>& arguments) {
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    const auto* longest = static_cast<const std::pair<const std::string, std::string>*>(nullptr);
    for (const auto& argument : arguments) {
      if (text.compare(at + 1, argument.first.size(), argument.first) == 0) longest = &argument;
    }
    if (longest != nullptr) text.replace(at, longest->first.size() + 1, longest->second);
    at += longest != nullptr ? longest->second.size() : 1;
  }
}

void instantiate_in(Markup& markup, const std::map<std::string, std::string>& arguments) {
  substitute(markup.text, arguments);
  for (auto& [name, value] : markup.attributes) substitute(value, arguments);
  for (Markup& child : markup.children) instantiate_in(child, arguments);
}

}  // namespace

Markup parse_markup(std::string_view text, const std::string& source) {
  [[maybe_unused]] static const bool ready = (xmlInitParser(), true);
  // XML allows one element at the top, and a configuration has many. The lines keep their numbers.
  std::string wrapped =
      fmt::format("<top xmlns:nc=\"urn:ietf:params:xml:ns:netconf:base:1.0\">{}</top>", text);
  if (yang::without_margins(text).starts_with("<?xml ")) wrapped[wrapped.find("<?xml ") + 2] = '_';
  Markup top = {.namespaces = std::make_shared<std::map<std::string, std::string>>()};
  MarkupBuilder builder = {{&top}};
  const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxt*)> parser(xmlNewParserCtxt(),
                                                                        xmlFreeParserCtxt);
  parser->_private = &builder;
  xmlSAXHandler& handler = *parser->sax = {};
  handler.initialized = XML_SAX2_MAGIC;
  handler.startElementNs = MarkupBuilder::start;
  handler.endElementNs = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
    MarkupBuilder::of(self).open.pop_back();
  };
  handler.characters = handler.cdataBlock = [](void* self, const xmlChar* bytes, int length) {
    MarkupBuilder::of(self).open.back()->text.append(reinterpret_cast<const char*>(bytes), length);
  };
  handler.processingInstruction = [](void* self, const xmlChar* target, const xmlChar* data) {
    if (view_of(target) == "_ml") return;
    Markup& added = MarkupBuilder::add(self, target);
    added.instruction = true;
    added.text = yang::without_margins(view_of(data));
  };
  handler.serror = [](void* self, xmlError* error) {
    std::string& first = MarkupBuilder::of(self).fault;
    if (first.empty() && error->level == XML_ERR_FATAL)
      first = fmt::format("{}: {}", error->line, yang::without_margins(error->message));
  };
  xmlCtxtReadMemory(parser.get(), wrapped.data(), static_cast<int>(wrapped.size()), nullptr, "UTF-8",
                    XML_PARSE_NONET | XML_PARSE_NOENT);
  if (!builder.fault.empty()) reject("{}:{}", source, builder.fault);
  return std::move(top.children.at(0));
}

void Macros::learn(Markup& parent, const std::string& source) {
  Macro* open = nullptr;
  for (Markup& child : std::exchange(parent.children, {})) {
    if (child.instruction && child.name == "macro") {
      if (open != nullptr) reject("{}:{}: a macro cannot be defined inside another", source, child.line);
      const auto words = words_of(child.text);
      open = &(macros_[words.front().first] = {});
      for (const auto& [name, value] : std::span(words).subspan(1)) {
        (value ? open->defaults[name] : open->required.emplace_back()) = value.value_or(name);
      }
    } else if (child.instruction && child.name == "endmacro" && open != nullptr) {
      open = nullptr;
    } else {
      learn(child, source);
      (open != nullptr ? open->body : parent.children).push_back(std::move(child));
    }
  }
  if (open != nullptr) reject("{}:{}: a macro in this element lacks its <?endmacro?>", source, parent.line);
}

Markup Macros::instantiate(const Markup& call, const std::string& source) const {
  const auto words = words_of(call.text);
  const auto found = macros_.find(words.front().first);
  if (found == macros_.end())
    reject("{}:{}: there is no macro named {}", source, call.line, words.front().first);
  Arguments arguments = found->second.defaults;
  for (const auto& [name, value] : std::span(words).subspan(1)) arguments[name] = value.value_or("");
  for (const std::string& name : found->second.required) {
    if (!arguments.contains(name))
      reject("{}:{}: the macro {} needs a value for {}", source, call.line, found->first, name);
  }
  Markup body = {.children = found->second.body};
  instantiate_in(body, arguments);
  return body;
}

void Macros::expand(Markup& parent, const std::string& source, int depth) {
  for (Markup& child : std::exchange(parent.children, {})) {
    if (!child.instruction || child.name != "expand") {
      expand(parent.children.emplace_back(std::move(child)), source, depth);
      continue;
    }
    if (depth > kMaxMacroDepth || ++expansions_ > kMaxExpansions)
      reject("{}:{}: macros expand without end", source, child.line);
    Markup body = instantiate(child, source);
    expand(body, source, depth + 1);
    std::ranges::move(body.children, std::back_inserter(parent.children));
  }
}

}  // namespace interlock::service
