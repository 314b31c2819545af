// GraphML, read as a stream of libxml2's SAX events. No handler for entities or DTDs is set, so none is ever
// expanded or fetched.

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#include <exception>
#include <map>
#include <memory>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/files.hpp"
#include "formats/graph/graph.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace {

constexpr std::size_t kMaxXmlDepth = 100;

std::string_view xml_text(const xmlChar* text) { return reinterpret_cast<const char*>(text); }

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::string text;
  std::string where;
  ObjectBuilder data;
  bool has_children = false;
};

class GraphmlReader {
 public:
  GraphmlReader(const Path& file, Inventory& inventory)
      : file_(file), inventory_(inventory), graph_(inventory) {}

  void read(std::string_view text) {
    xmlSAXHandler handler = handlers();
    const std::unique_ptr<xmlParserCtxt, void (*)(xmlParserCtxtPtr)> parser(
        xmlCreatePushParserCtxt(&handler, this, nullptr, 0, nullptr), [](xmlParserCtxtPtr context) {
          xmlFreeDoc(context->myDoc);  // libxml2 makes one to hold an entity's declaration.
          xmlFreeParserCtxt(context);
        });
    parser_ = parser.get();
    // NOENT only spells out the five predefined entities here: declaring any other stops the parser.
    xmlCtxtUseOptions(parser_, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_NOCDATA);
    do {
      const std::string_view chunk = text.substr(0, 1 << 16);
      text.remove_prefix(chunk.size());
      xmlParseChunk(parser_, chunk.data(), static_cast<int>(chunk.size()), text.empty() ? 1 : 0);
    } while (!text.empty() && !failure_);
    if (failure_) std::rethrow_exception(failure_);
    if (!has_graph_) reject("{}: there is no GraphML <graph> in this file", file_.string());
    graph_.finish();
  }

 private:
  struct Key {
    std::string name, type, domain;
  };

  // Keeps exceptions from crossing the C library.
  template <typename Work>
  static void guarded(void* self, Work work) {
    auto& reader = *static_cast<GraphmlReader*>(self);
    try {
      if (!reader.failure_) work(reader);
    } catch (...) {
      reader.failure_ = std::current_exception();
      xmlStopParser(reader.parser_);
    }
  }

  static xmlSAXHandler handlers() {
    xmlSAXHandler handler{};
    handler.initialized = XML_SAX2_MAGIC;
    handler.startElementNs = [](void* self, const xmlChar* name, const xmlChar*, const xmlChar*, int,
                                const xmlChar**, int count, int, const xmlChar** attributes) {
      guarded(self, [&](GraphmlReader& reader) { reader.open(xml_text(name), count, attributes); });
    };
    handler.endElementNs = [](void* self, const xmlChar*, const xmlChar*, const xmlChar*) {
      guarded(self, [](GraphmlReader& reader) { reader.close(); });
    };
    handler.characters = [](void* self, const xmlChar* text, int size) {
      guarded(self, [&](GraphmlReader& reader) { reader.open_.back().text.append(text, text + size); });
    };
    handler.entityDecl = [](void* self, const xmlChar*, int, const xmlChar*, const xmlChar*, xmlChar*) {
      guarded(self,
              [](GraphmlReader& reader) { reject("{}: XML entities are not allowed", reader.where()); });
    };
    handler.serror = [](void* self, xmlErrorPtr error) {
      if (error->level != XML_ERR_FATAL) return;
      guarded(self, [&](GraphmlReader& reader) {
        std::string_view message = error->message;
        reject("{}: {}", reader.where(), take_line(message));
      });
    };
    return handler;
  }

  std::string where() const { return fmt::format("{}:{}", file_.string(), xmlSAX2GetLineNumber(parser_)); }

  // Each attribute is five pointers: its name, prefix, namespace, and the start and end of its value.
  void open(std::string_view name, int count, const xmlChar** attributes) {
    if (open_.size() > kMaxXmlDepth) reject("{}: nested more than {} levels deep", where(), kMaxXmlDepth);
    open_.back().has_children = true;
    XmlElement& element = open_.emplace_back(XmlElement{.name = std::string(name)});
    for (; count > 0; --count, attributes += 5) {
      element.attributes.emplace(xml_text(attributes[0]), std::string(attributes[3], attributes[4]));
    }
    if (name != "data") element.where = where();
    if (const auto defaults = defaults_.find(name); defaults != defaults_.end())
      element.data.set_all(defaults->second);
  }

  static std::string typed_value(const std::string& type, const std::string& text) {
    if (type == "boolean")
      return lower_case(trimmed(text)) == "true" || trimmed(text) == "1" ? "true" : "false";
    return type.empty() || type == "string" ? quote(text) : number_or_string(trimmed(text));
  }

  void close_key(XmlElement& key) {
    const std::string& id = key.attributes["id"];
    const std::string& name = key.attributes["attr.name"];
    const Key& declared =
        keys_[id] = {name.empty() ? id : name, key.attributes["attr.type"], key.attributes["for"]};
    const auto fallback = key.data.finish().get_text("default");
    for (const char* domain : {"node", "edge"}) {
      if (!fallback || !(declared.domain == domain || declared.domain == "all" || declared.domain.empty()))
        continue;
      defaults_[domain].set(declared.name, typed_value(declared.type, *fallback));
    }
  }

  void close() {
    XmlElement element = std::move(open_.back());
    open_.pop_back();
    auto& attributes = element.attributes;
    if (element.name == "key") {
      close_key(element);
    } else if (element.name == "default") {
      open_.back().data.set_text("default", element.text);
    } else if (element.name == "data" && !element.has_children) {
      const Key& key = keys_.try_emplace(attributes["key"], Key{attributes["key"]}).first->second;
      open_.back().data.set(key.name, typed_value(key.type, element.text));
    } else if (element.name == "NodeLabel" && !trimmed(element.text).empty()) {  // yEd's.
      const auto node =
          std::find_if(open_.rbegin(), open_.rend(), [](auto& outer) { return outer.name == "node"; });
      if (node != open_.rend()) node->data.set_text("label", trimmed(element.text));
    } else if (element.name == "node") {
      graph_.add_node(attributes["id"], element.data.finish(), element.where);
    } else if (element.name == "edge") {
      graph_.add_edge({{.id = attributes["source"], .port = attributes["sourceport"]},
                       {.id = attributes["target"], .port = attributes["targetport"]},
                       element.data.finish()},
                      element.where);
    } else if (element.name == "hyperedge") {
      inventory_.skipped.push_back({element.where, "a hyperedge does not join two nodes"});
    } else if (element.name == "graph") {
      has_graph_ = true;
    }
  }

  const Path& file_;
  Inventory& inventory_;
  Graph graph_;
  xmlParserCtxtPtr parser_ = nullptr;
  std::exception_ptr failure_;
  std::vector<XmlElement> open_ = std::vector<XmlElement>(1);  // The first stands for the document.
  std::map<std::string, Key> keys_;
  std::map<std::string, Attributes, std::less<>> defaults_;  // For "node" and "edge".
  bool has_graph_ = false;
};

}  // namespace

void read_graphml(const Path& path, Inventory& inventory) {
  GraphmlReader(path, inventory).read(read_source(path));
}

}  // namespace interlock::formats
