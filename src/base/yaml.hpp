#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.hpp"

namespace interlock {

inline constexpr int kMaxYamlDepth = 100;

// Aliases may add this many bytes to a document, and kYamlAliasFactor more for each byte of the file.
inline constexpr std::size_t kYamlAliasAllowance = std::size_t{8} << 20;
inline constexpr std::size_t kYamlAliasFactor = 30;

// One YAML document, with aliases and merge keys resolved. It takes 16 bytes a node, so a whole fleet fits,
// and it keeps the order of keys and each node's position. Scalars are typed as append_typed does it.
// Errors are of kind `input`, start with file:line:column, and quote no value, since one may be a password.
class YamlDocument {
 public:
  class Node;
  struct Member;
  enum class RepeatedKeys { refuse, last_wins };

  YamlDocument(std::string_view text, std::string_view file, RepeatedKeys repeated = RepeatedKeys::refuse);
  YamlDocument(const YamlDocument&) = delete;
  YamlDocument& operator=(const YamlDocument&) = delete;

  // Null for an empty document.
  Node root() const;

  // The keys that lost their value to a later one, under `last_wins`.
  std::vector<Node> overridden_keys() const;

 private:
  class Builder;
  enum class Kind : std::uint8_t { null, plain, quoted, tagged, sequence, mapping };

  // A scalar is a range of `texts_`. A collection is a range of `cells_`, a mapping's as key, value, key...
  struct Cell {
    std::uint32_t begin = 0;
    std::uint32_t size = 0;
    std::uint32_t line = 1;
    std::uint16_t column = 1;
    Kind kind = Kind::null;
  };

  std::string_view text_of(const Cell& cell) const { return {texts_.data() + cell.begin, cell.size}; }

  std::string file_;
  std::string texts_;
  std::deque<Cell> cells_;
  std::vector<Cell> overridden_;
  Cell root_;
};

// A view that must not outlive its document.
class YamlDocument::Node {
 public:
  bool is_null() const { return cell_.kind == Kind::null; }
  bool is_sequence() const { return cell_.kind == Kind::sequence; }
  bool is_mapping() const { return cell_.kind == Kind::mapping; }
  bool is_scalar() const { return !is_null() && !is_sequence() && !is_mapping(); }

  // Each takes null as empty, and refuses a node of another kind with a message that calls it `what`.
  std::string_view text(std::string_view what = "this") const;
  std::vector<Node> items(std::string_view what = "this") const;
  std::vector<Member> members(std::string_view what = "this") const;

  // Nothing unless this is a mapping with that key. The search is linear.
  std::optional<Node> find(std::string_view key) const;

  // As find, with null for nothing.
  Node operator[](std::string_view key) const;

  // As canonical JSON text (see to_text). A scalar with a tag of its own, such as `!unsafe text`, is a
  // string, or with `tag_key` an object that holds the string under that key.
  std::string json(std::string_view tag_key = {}) const;

  std::string where() const;  // "file:line:column"
  [[noreturn]] void reject(std::string_view message) const;

 private:
  friend YamlDocument;
  Node(const YamlDocument& document, const Cell& cell) : document_(&document), cell_(cell) {}
  void append_json(std::string& out, std::string_view tag_key) const;
  Node child(std::size_t index) const { return {*document_, document_->cells_[cell_.begin + index]}; }

  const YamlDocument* document_;
  Cell cell_;
};

struct YamlDocument::Member {
  std::string_view name;
  Node key;
  Node value;
};

using YamlNode = YamlDocument::Node;

// A small document as a JSON value, which is null if it is empty.
Json parse_yaml(std::string_view text, std::string_view file);

}  // namespace interlock
