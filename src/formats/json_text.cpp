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
  entries_.push_back({texts_.size(), name.size(), json.size()});
  texts_.append(name).append(json);
  return *this;
}

ObjectBuilder& ObjectBuilder::set_unless_empty(std::string_view name, JsonView value) {
  return value.is_empty() ? *this : set(name, value.json());
}

ObjectBuilder& ObjectBuilder::set_all(JsonView object) {
  for (const auto& member : object.members()) set(member.name(), member.value);
  return *this;
}

Attributes ObjectBuilder::finish() {
  const auto name_of = [this](const Entry& entry) {
    return std::string_view(&texts_[entry.at], entry.name_size);
  };
  std::ranges::sort(entries_, {}, [&](const Entry& entry) { return std::pair(name_of(entry), entry.at); });
  std::string out;
  out.reserve(texts_.size() + 4 * entries_.size() + 2);
  out += '{';
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (entry + 1 != entries_.end() && name_of(entry[1]) == name_of(*entry)) continue;
    if (out.size() > 1) out += ',';
    append_quoted(out, name_of(*entry));
    out.append(1, ':').append(texts_, entry->at + entry->name_size, entry->value_size);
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
