#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace interlock::network {

// Names with JSON values, held as the canonical text of one JSON object. The store, the API and memory all
// use that form, so a fleet loads and is listed without parsing, and a device costs one allocation.
// Wherever a value is a string_view here, it is canonical JSON text (see to_text).
class Attributes {
 public:
  struct Member {
    std::string_view quoted_name;
    std::string_view value;
    std::string name() const { return unquote(quoted_name); }
  };

  class Iterator {
   public:
    explicit Iterator(std::string_view rest);
    const Member& operator*() const { return member_; }
    const Member* operator->() const { return &member_; }
    Iterator& operator++();
    bool operator==(const Iterator& other) const { return rest_.size() == other.rest_.size(); }

   private:
    std::string_view rest_;
    Member member_;
  };

  Attributes() = default;

  // Throws an `input` error unless `object` is a JSON object.
  static Attributes from_json(const Json& object);

  // Trusts that `text` is a canonical JSON object.
  static Attributes from_text(std::string text);

  const std::string& text() const { return text_; }
  Json to_json() const;
  bool empty() const { return text_.size() == 2; }

  std::optional<std::string_view> find(std::string_view name) const;

  // The value, or null where it is unset.
  Json get(std::string_view name) const;

  // A string's own text or any other value's JSON; nothing where it is unset or null.
  std::optional<std::string> get_text(std::string_view name) const;

  void set(std::string_view name, std::string_view value);
  void erase(std::string_view name);

  // Takes each member of `patch`, where null unsets.
  void patch(const Attributes& patch);

  // The patch that would undo patch(`patch`).
  Attributes inverse_of(const Attributes& patch) const;

  Iterator begin() const { return Iterator(std::string_view(text_).substr(1, text_.size() - 2)); }
  Iterator end() const { return Iterator({}); }

  bool operator==(const Attributes&) const = default;

 private:
  std::string text_ = "{}";
};

}  // namespace interlock::network
