#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/json.hpp"

namespace interlock {

// Builds a large JSON document around values that are already JSON text, without parsing them.
// It places the commas; the caller balances the brackets.
class JsonWriter {
 public:
  JsonWriter& open(char bracket) { return raw({&bracket, 1}); }
  JsonWriter& close(char bracket) { return out_ += bracket, *this; }

  JsonWriter& key(std::string_view name) { return string(name).close(':'); }

  JsonWriter& string(std::string_view text) { return append_quoted(separated(), text), *this; }
  JsonWriter& number(std::int64_t value) { return raw(std::to_string(value)); }
  JsonWriter& boolean(bool value) { return raw(value ? "true" : "false"); }
  JsonWriter& raw(std::string_view json) { return separated() += json, *this; }

  template <typename Range>
  JsonWriter& strings(const Range& texts) {
    open('[');
    for (const auto& text : texts) string(text);
    return close(']');
  }

  // The members of a JSON object, as members of the object being written.
  JsonWriter& members(std::string_view object) {
    return object.size() > 2 ? raw(object.substr(1, object.size() - 2)) : *this;
  }

  std::string take() { return std::move(out_); }

 private:
  std::string& separated() {
    if (!out_.empty() && out_.back() != '[' && out_.back() != '{' && out_.back() != ':') out_ += ',';
    return out_;
  }

  std::string out_;
};

}  // namespace interlock
