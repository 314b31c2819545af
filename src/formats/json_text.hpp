#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "network/attributes.hpp"

// Reading and writing canonical JSON as text (see to_text), which a fleet needs in place of a tree of values.
namespace interlock::formats {

using network::Attributes;

// Any JSON text in canonical form. Throws an `input` error that names `source` and quotes nothing.
std::string canonical_json(std::string_view text, std::string_view source);

// A check that is several times quicker than canonical_json. It may say no of unusual text that is canonical.
bool is_plainly_canonical(std::string_view text);

// A value within canonical text, which must outlive it. Asking for what is not there gives null or nothing.
class JsonView {
 public:
  struct Members {
    Attributes::Iterator begin() const { return Attributes::Iterator(inside); }
    Attributes::Iterator end() const { return Attributes::Iterator({}); }
    std::string_view inside;
  };

  JsonView() = default;
  JsonView(std::string_view json) : json_(json) {}
  JsonView(const std::string& json) : json_(json) {}
  JsonView(const Attributes& attributes) : json_(attributes.text()) {}

  bool is_null() const { return json_ == "null"; }
  bool is_string() const { return json_.front() == '"'; }
  bool is_array() const { return json_.front() == '['; }
  bool is_object() const { return json_.front() == '{'; }
  bool is_number() const { return json_.front() == '-' || (json_.front() >= '0' && json_.front() <= '9'); }
  bool is_empty() const { return is_null() || json_ == "\"\"" || json_ == "[]" || json_ == "{}"; }

  std::string_view json() const { return json_; }

  // A string's own text, nothing for null, and otherwise the JSON.
  std::string text() const;

  Members members() const { return {is_object() ? inside() : std::string_view()}; }
  std::vector<JsonView> items() const;
  JsonView operator[](std::string_view name) const;

  // The first of these members that is not empty.
  JsonView first_of(std::initializer_list<std::string_view> names) const;

  // An object's members, and none for any other value.
  Attributes attributes() const;

  // Appends this array or object to `out`, leaving each element to `write(name, value)`, where an array's
  // elements have no name.
  template <typename Write>
  void rewrite(std::string& out, Write write) const {
    out += json_.front();
    const std::size_t start = out.size();
    for (const JsonView item : items()) {
      if (out.size() > start) out += ',';
      write(std::string_view(), item);
    }
    for (const auto& member : members()) {
      if (out.size() > start) out += ',';
      out.append(member.quoted_name).append(1, ':');
      write(member.quoted_name.substr(1, member.quoted_name.size() - 2), JsonView(member.value));
    }
    out += json_.back();
  }

 private:
  std::string_view inside() const { return json_.substr(1, json_.size() - 2); }

  std::string_view json_ = "null";
};

// Collects members in any order. The last value given for a name wins, and nulls are kept.
class ObjectBuilder {
 public:
  ObjectBuilder& set(std::string_view name, std::string_view json);
  ObjectBuilder& set_text(std::string_view name, std::string_view text) { return set(name, quote(text)); }
  ObjectBuilder& set_unless_empty(std::string_view name, JsonView value);
  ObjectBuilder& set_all(JsonView object);

  // Leaves the builder empty, to be used again.
  Attributes finish();

 private:
  // A member, "name":value, within `texts_`.
  struct Entry {
    std::size_t at, name_size, size;
  };

  std::string texts_;
  std::vector<Entry> entries_;
};

// A JSON array of the `texts` as strings.
template <typename Texts>
std::string string_array(const Texts& texts) {
  std::string out = "[";
  for (const auto& text : texts) append_quoted(out.append(out.size() > 1 ? 1 : 0, ','), text);
  return out += ']';
}

// A decimal number in any spelling as canonical JSON, or else the text as a string.
std::string number_or_string(std::string_view text);

}  // namespace interlock::formats
