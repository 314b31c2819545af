#include "network/attributes.hpp"

#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace interlock::network {
namespace {

using Member = Attributes::Member;

// Orders quoted names as their own text is ordered.
int compare_names(std::string_view a, std::string_view b) {
  for (std::size_t at = 1;; ++at) {
    if (a[at] == '\\' || b[at] == '\\') return unquote(a).compare(unquote(b));
    if (a[at] == '"' || b[at] == '"') return static_cast<int>(a[at] != '"') - static_cast<int>(b[at] != '"');
    if (a[at] != b[at]) return static_cast<unsigned char>(a[at]) - static_cast<unsigned char>(b[at]);
  }
}

class ObjectText {
 public:
  explicit ObjectText(std::size_t size) { text_.reserve(size); }

  void add(const Member& member) {
    text_.append(1, text_.empty() ? '{' : ',').append(member.quoted_name).append(1, ':').append(member.value);
  }

  std::string finish() { return std::move(text_.append(text_.empty() ? "{}" : "}")); }

 private:
  std::string text_;
};

// Joins two objects, with `over` winning. Its nulls are kept or make the member disappear.
std::string overlay(const Attributes& under, const Attributes& over, bool keep_nulls) {
  ObjectText result(under.text().size() + over.text().size());
  auto old = under.begin();
  const auto last = under.end();
  for (const Member& member : over) {
    for (; old != last && compare_names(old->quoted_name, member.quoted_name) <= 0; ++old) {
      if (old->quoted_name != member.quoted_name) result.add(*old);
    }
    if (keep_nulls || member.value != "null") result.add(member);
  }
  for (; old != last; ++old) result.add(*old);
  return result.finish();
}

Attributes single(std::string_view name, std::string_view value) {
  ObjectText object(name.size() + value.size() + 5);
  object.add({quote(name), value});
  return Attributes::from_text(object.finish());
}

}  // namespace

Attributes::Iterator::Iterator(std::string_view rest) : rest_(rest) {
  if (rest.empty()) return;
  member_.quoted_name = rest.substr(0, value_length(rest));
  rest.remove_prefix(member_.quoted_name.size() + 1);
  member_.value = rest.substr(0, value_length(rest));
}

Attributes::Iterator& Attributes::Iterator::operator++() {
  const std::size_t length = member_.quoted_name.size() + member_.value.size() + 2;
  return *this = Iterator(rest_.substr(std::min(length, rest_.size())));
}

Attributes Attributes::from_json(const Json& object) {
  if (!object.is_object())
    reject("attributes must be a mapping of names to values, not {}", object.type_name());
  return from_text(to_text(object));
}

Attributes Attributes::from_text(std::string text) {
  Attributes attributes;
  attributes.text_ = std::move(text);
  return attributes;
}

Json Attributes::to_json() const { return Json::parse(text_); }

std::optional<std::string_view> Attributes::find(std::string_view name) const {
  const std::string quoted = quote(name);
  // Most look-ups are for a name that is absent, which a plain search shows far sooner than a walk.
  if (::memmem(text_.data(), text_.size(), quoted.data(), quoted.size()) == nullptr) return std::nullopt;
  for (const Member& member : *this) {
    if (member.quoted_name == quoted) return member.value;
  }
  return std::nullopt;
}

Json Attributes::get(std::string_view name) const { return Json::parse(find(name).value_or("null")); }

std::optional<std::string> Attributes::get_text(std::string_view name) const {
  const std::string_view value = find(name).value_or("null");
  if (value == "null") return std::nullopt;
  return value.starts_with('"') ? unquote(value) : std::string(value);
}

void Attributes::set(std::string_view name, std::string_view value) {
  text_ = overlay(*this, single(name, value), true);
}

void Attributes::erase(std::string_view name) { patch(single(name, "null")); }

void Attributes::patch(const Attributes& patch) {
  if (!patch.empty()) text_ = overlay(*this, patch, false);
}

Attributes Attributes::inverse_of(const Attributes& patch) const {
  ObjectText result(patch.text_.size());
  auto old = begin();
  const auto last = end();
  for (const Member& member : patch) {
    while (old != last && compare_names(old->quoted_name, member.quoted_name) < 0) ++old;
    const bool had = old != last && old->quoted_name == member.quoted_name;
    result.add({member.quoted_name, had ? old->value : "null"});
  }
  return from_text(result.finish());
}

}  // namespace interlock::network
