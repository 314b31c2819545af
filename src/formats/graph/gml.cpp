// GML: nested lists of keys and values, with strings in quotes and other characters as HTML entities.

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/files.hpp"
#include "formats/graph/graph.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace {

constexpr int kMaxGmlDepth = 100;

// The character that "amp", "#233" or "#xE9" stands for, or zero.
unsigned entity_code(const std::string& name) {
  if (!name.starts_with('#')) {
    const htmlEntityDesc* entity = htmlEntityLookup(reinterpret_cast<const xmlChar*>(name.c_str()));
    return entity == nullptr ? 0 : entity->value;
  }
  const bool hex = name.starts_with("#x");
  unsigned code = 0;
  std::from_chars(name.data() + (hex ? 2 : 1), name.data() + name.size(), code, hex ? 16 : 10);
  return code < 0x110000 ? code : 0;
}

std::string without_entities(std::string_view text) {
  std::string out;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::size_t length = text[at] == '&' ? text.substr(at, 12).find(';') : std::string_view::npos;
    const unsigned code =
        length == std::string_view::npos ? 0 : entity_code(std::string(text.substr(at + 1, length - 1)));
    if (code == 0) {
      out += text[at];
      continue;
    }
    std::array<xmlChar, 4> bytes{};
    out.append(bytes.begin(), bytes.begin() + xmlCopyCharMultiByte(bytes.data(), static_cast<int>(code)));
    at += length;
  }
  return out;
}

class GmlReader {
 public:
  GmlReader(std::string_view text, const Path& file, Inventory& inventory)
      : rest_(text), file_(file), graph_(inventory) {}

  void read() {
    int graphs = 0;
    for (std::string_view key = token(); !key.empty(); key = token()) {
      if (key != "graph") {
        value(0);
      } else if (++graphs > 1) {
        reject("{}: a second graph starts here; the file must hold one", where());
      } else {
        read_graph();
      }
    }
    if (graphs == 0) reject("{}: there is no `graph [ ... ]` in this file", file_.string());
    graph_.finish();
  }

 private:
  std::string where() const { return fmt::format("{}:{}", file_.string(), line_); }

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    line_ += std::ranges::count(taken, '\n');
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // Empty at the end.
  std::string_view token() {
    for (take(rest_.find_first_not_of(" \t\r\n")); rest_.starts_with('#');
         take(rest_.find_first_not_of(" \t\r\n"))) {
      take(rest_.find_first_of("\r\n"));
    }
    if (!rest_.starts_with('"')) return take(std::max<std::size_t>(rest_.find_first_of(" \t\r\n[]\""), 1));
    const std::size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) reject("{}: this string has no closing quote", where());
    return take(close + 1);
  }

  // Empty at the end of the list.
  std::string_view key() {
    const std::string_view key = token();
    if (key.empty()) reject("{}: the file ends inside a list; a ] is missing", where());
    if (key == "]") return {};
    if (std::isalpha(static_cast<unsigned char>(key[0])) == 0 && key[0] != '_')
      reject("{}: expected a key", where());
    return key;
  }

  std::string value(int depth) {
    const std::string_view first = token();
    if (first.empty() || first == "]") reject("{}: a key has no value", where());
    if (first.starts_with('"')) return quote(without_entities(first.substr(1, first.size() - 2)));
    if (first != "[") return number_or_string(first);
    if (depth == kMaxGmlDepth) reject("{}: nested more than {} levels deep", where(), kMaxGmlDepth);
    std::map<std::string_view, std::vector<std::string>> values;
    for (std::string_view name = key(); !name.empty(); name = key()) values[name].push_back(value(depth + 1));
    ObjectBuilder object;
    for (const auto& [name, given] : values) {
      object.set(name, given.size() == 1 ? given[0] : fmt::format("[{}]", fmt::join(given, ",")));
    }
    return object.finish().text();
  }

  void read_graph() {
    if (token() != "[") reject("{}: expected [ after graph", where());
    for (std::string_view name = key(); !name.empty(); name = key()) {
      const std::string place = where();
      Attributes fields = JsonView(value(1)).attributes();
      const auto pull = [&](std::string_view field) {
        std::string text = fields.get_text(field).value_or("");
        fields.erase(field);
        return text;
      };
      if (name == "node") {
        const std::string id = pull("id");
        graph_.add_node(id, std::move(fields), place);
      } else if (name == "edge") {
        graph_.add_edge({{.id = pull("source")}, {.id = pull("target")}, fields}, place);
      }
    }
  }

  std::string_view rest_;
  const Path& file_;
  Graph graph_;
  std::size_t line_ = 1;
};

}  // namespace

void read_gml(const Path& path, Inventory& inventory) {
  const std::string bytes = read_source(path);
  GmlReader(utf8_text(bytes, path.string()), path, inventory).read();
}

}  // namespace interlock::formats
