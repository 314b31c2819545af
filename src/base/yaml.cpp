#include "base/yaml.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock {

YamlNode YamlDocument::root() const { return {*this, root_}; }

std::vector<YamlNode> YamlDocument::overridden_keys() const {
  std::vector<Node> keys;
  keys.reserve(overridden_.size());
  for (const Cell& cell : overridden_) keys.push_back({*this, cell});
  return keys;
}

std::string_view YamlNode::text(std::string_view what) const {
  if (is_null()) return {};
  if (!is_scalar()) reject(fmt::format("{} must be a single value", what));
  return document_->text_of(cell_);
}

std::vector<YamlNode> YamlNode::items(std::string_view what) const {
  if (is_null()) return {};
  if (!is_sequence()) reject(fmt::format("{} must be a list", what));
  std::vector<Node> items;
  items.reserve(cell_.size);
  for (std::size_t at = 0; at < cell_.size; ++at) items.push_back(child(at));
  return items;
}

std::vector<YamlDocument::Member> YamlNode::members(std::string_view what) const {
  if (is_null()) return {};
  if (!is_mapping()) reject(fmt::format("{} must be a mapping of names to values", what));
  std::vector<Member> members;
  members.reserve(cell_.size / 2);
  for (std::size_t at = 0; at < cell_.size; at += 2) {
    const Node key = child(at);
    members.push_back({document_->text_of(key.cell_), key, child(at + 1)});
  }
  return members;
}

std::optional<YamlNode> YamlNode::find(std::string_view key) const {
  for (std::size_t at = 0; is_mapping() && at < cell_.size; at += 2) {
    if (document_->text_of(child(at).cell_) == key) return child(at + 1);
  }
  return std::nullopt;
}

YamlNode YamlNode::operator[](std::string_view key) const {
  return find(key).value_or(Node(*document_, {.line = cell_.line, .column = cell_.column}));
}

std::string YamlNode::json(std::string_view tag_key) const {
  std::string out;
  append_json(out, tag_key);
  return out;
}

void YamlNode::append_json(std::string& out, std::string_view tag_key) const {
  const auto separate = [&out](char opening) {
    if (out.back() != opening) out += ',';
  };
  if (is_sequence()) {
    out += '[';
    for (std::size_t at = 0; at < cell_.size; ++at) {
      separate('[');
      child(at).append_json(out, tag_key);
    }
    out += ']';
  } else if (is_mapping()) {
    std::vector<Member> sorted = members();
    std::ranges::sort(sorted, {}, &Member::name);
    out += '{';
    for (const Member& member : sorted) {
      separate('{');
      append_quoted(out, member.name);
      member.value.append_json(out += ':', tag_key);
    }
    out += '}';
  } else if (is_null()) {
    out += "null";
  } else if (cell_.kind == Kind::plain) {
    append_typed(out, text());
  } else if (cell_.kind == Kind::tagged && !tag_key.empty()) {
    out += fmt::format("{{{}:{}}}", quote(tag_key), quote(text()));
  } else {
    append_quoted(out, text());
  }
}

std::string YamlNode::where() const {
  return fmt::format("{}:{}:{}", document_->file_, cell_.line, cell_.column);
}

void YamlNode::reject(std::string_view message) const { interlock::reject("{}: {}", where(), message); }

Json parse_yaml(std::string_view text, std::string_view file) {
  return Json::parse(YamlDocument(text, file).root().json());
}

}  // namespace interlock
