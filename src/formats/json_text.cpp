#include "formats/json_text.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/plain_text.hpp"

namespace interlock::formats {

std::string JsonView::text() const {
  if (is_null()) return {};
  return is_string() ? unquote(json_) : std::string(json_);
}

std::vector<JsonView> JsonView::items() const {
  std::vector<JsonView> items;
  for (std::string_view rest = is_array() ? inside() : ""; !rest.empty();) {
    const std::size_t length = value_length(rest);
    items.emplace_back(rest.substr(0, length));
    rest.remove_prefix(std::min(length + 1, rest.size()));
  }
  return items;
}

JsonView JsonView::operator[](std::string_view name) const {
  const std::string quoted = quote(name);
  for (const auto& member : members()) {
    if (member.quoted_name == quoted) return member.value;
  }
  return {};
}

JsonView JsonView::first_of(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (const JsonView value = (*this)[name]; !value.is_empty()) return value;
  }
  return {};
}

Attributes JsonView::attributes() const {
  return is_object() ? Attributes::from_text(std::string(json_)) : Attributes();
}

ObjectBuilder& ObjectBuilder::set(std::string_view name, std::string_view json) {
  const std::size_t at = texts_.size();
  append_quoted(texts_, name);
  const std::size_t name_size = texts_.size() - at;
  (texts_ += ':') += json;
  entries_.push_back({at, name_size, texts_.size() - at});
  return *this;
}

ObjectBuilder& ObjectBuilder::set_unless_empty(std::string_view name, JsonView value) {
  return value.is_empty() ? *this : set(name, value.json());
}

ObjectBuilder& ObjectBuilder::set_all(JsonView object) {
  for (const auto& [name, value] : object.members()) {
    const std::size_t at = texts_.size() + (name.data() - object.json().data());
    entries_.push_back({at, name.size(), name.size() + 1 + value.size()});
  }
  texts_ += object.json();
  return *this;
}

Attributes ObjectBuilder::finish() {
  const std::string_view texts = texts_;
  const bool escapes = texts.find('\\') != std::string_view::npos;
  const auto name_of = [&](const Entry& entry) { return texts.substr(entry.at, entry.name_size); };
  std::ranges::sort(entries_, [&](const Entry& a, const Entry& b) {
    if (escapes) return std::pair(unquote(name_of(a)), a.at) < std::pair(unquote(name_of(b)), b.at);
    const unsigned char a_first = texts[a.at + 1];
    const unsigned char b_first = texts[b.at + 1];
    if (a_first != b_first && a.name_size > 2 && b.name_size > 2) return a_first < b_first;
    const int order =
        texts.substr(a.at + 1, a.name_size - 2).compare(texts.substr(b.at + 1, b.name_size - 2));
    return order != 0 ? order < 0 : a.at < b.at;
  });
  std::string out;
  out.reserve(texts.size() + entries_.size() + 2);
  out += '{';
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry + 1 != entries_.end() && name_of(entry[1]) == name_of(*entry)) continue;
    if (out.size() > 1) out += ',';
    out += texts.substr(entry->at, entry->size);
  }
  out += '}';
  texts_.clear();
  entries_.clear();
  return Attributes::from_text(std::move(out));
}

std::string number_or_string(std::string_view text) {
  if (is_exact_number(text)) return std::string(text);
  double number = 0;
  const auto [end, error] =
      std::from_chars(text.begin() + (text.starts_with('+') ? 1 : 0), text.end(), number);
  const bool real = text.find_first_of(".eE") != std::string_view::npos;
  return real && error == std::errc() && end == text.end() && std::isfinite(number) ? to_text(Json(number))
                                                                                    : quote(text);
}

}  // namespace interlock::formats
