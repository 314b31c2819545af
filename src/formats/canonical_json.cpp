#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "formats/json_text.hpp"

namespace interlock::formats {
namespace {

// Leaves room for the documents that carry it.
constexpr std::size_t kMaxSourceDepth = kMaxJsonDepth * 3 / 4;

// Each of these takes one canonical thing off the front of `rest`, or fails.

bool take_text(std::string_view& rest, std::string_view wanted) {
  if (!rest.starts_with(wanted)) return false;
  rest.remove_prefix(wanted.size());
  return true;
}

// Gives what lies between the quotes.
std::optional<std::string_view> take_string(std::string_view& rest) {
  if (!rest.starts_with('"')) return std::nullopt;
  const auto special = [](unsigned char c) { return c == '"' || c == '\\' || c < ' ' || c >= 0x7F; };
  const auto* stop = std::find_if(rest.begin() + 1, rest.end(), special);
  const bool plain = stop != rest.end() && *stop == '"';
  const std::string_view json = rest.substr(0, plain ? stop - rest.begin() + 1 : value_length(rest));
  if (!plain && to_text(Json::parse(json, nullptr, false)) != json) return std::nullopt;
  rest.remove_prefix(json.size());
  return json.substr(1, json.size() - 2);
}

bool take_value(std::string_view& rest, std::size_t depth) {
  if (rest.starts_with('"')) return take_string(rest).has_value();
  const bool object = take_text(rest, "{");
  if (!object && !take_text(rest, "[")) {
    const std::string_view word = rest.substr(0, value_length(rest));
    return (is_exact_number(word) || word == "true" || word == "false" || word == "null") &&
           take_text(rest, word);
  }
  if (depth == kMaxSourceDepth) return false;
  const std::string_view closer = object ? "}" : "]";
  if (take_text(rest, closer)) return true;
  std::optional<std::string_view> name;
  do {
    if (object) {
      const auto before = std::exchange(name, take_string(rest));
      if (name <= before || name->find('\\') != std::string_view::npos || !take_text(rest, ":")) return false;
    }
    if (!take_value(rest, depth + 1)) return false;
  } while (take_text(rest, ","));
  return take_text(rest, closer);
}

// Writes the parser's events straight out, and sorts only the objects whose keys came out of order.
class CanonicalWriter {
 public:
  CanonicalWriter(std::string& out, std::string_view source) : out_(out), source_(source) {}

  bool null() { return value("null"); }
  bool boolean(bool truth) { return value(truth ? "true" : "false"); }
  bool number_integer(std::int64_t number) { return value(fmt::format_int(number).c_str()); }
  bool number_unsigned(std::uint64_t number) { return value(fmt::format_int(number).c_str()); }
  bool number_float(double number, const std::string& /*text*/) { return value(to_text(Json(number))); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }

  bool string(const std::string& text) {
    value("");
    append_quoted(out_, text);
    return true;
  }

  bool key(const std::string& name) {
    Open& object = open_.back();
    if (out_.back() != '{' && name <= object.last_key) object.in_order = false;
    object.last_key = name;
    string(name);
    out_ += ':';
    return true;
  }

  bool start_object(std::size_t /*size*/) { return open("{"); }
  bool start_array(std::size_t /*size*/) { return open("["); }
  bool end_object() { return close('}'); }
  bool end_array() { return close(']'); }

  // The library's message starts with its own error id and may end by quoting the input.
  bool parse_error(std::size_t /*offset*/, const std::string& /*token*/, const Json::exception& error) const {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    reject("{}: {}", source_, message.substr(0, message.find("; last read")));
  }

 private:
  struct Open {
    std::size_t start;
    std::string last_key;
    bool in_order = true;
  };

  bool value(std::string_view json) {
    if (!out_.empty() && out_.back() != '[' && out_.back() != '{' && out_.back() != ':') out_ += ',';
    out_ += json;
    return true;
  }

  bool open(std::string_view bracket) {
    if (open_.size() == kMaxSourceDepth)
      reject("{}: nested more than {} levels deep", source_, kMaxSourceDepth);
    value(bracket);
    open_.push_back({out_.size() - 1});
    return true;
  }

  bool close(char bracket) {
    out_ += bracket;
    if (const Open& closed = open_.back(); !closed.in_order) {
      const Attributes sorted = sorter_.set_all(std::string_view(out_).substr(closed.start)).finish();
      out_.replace(closed.start, std::string::npos, sorted.text());
    }
    open_.pop_back();
    return true;
  }

  std::string& out_;
  std::string_view source_;
  std::vector<Open> open_;
  ObjectBuilder sorter_;
};

}  // namespace

bool is_plainly_canonical(std::string_view text) { return take_value(text, 0) && text.empty(); }

std::string canonical_json(std::string_view text, std::string_view source) {
  std::string out;
  out.reserve(text.size());
  CanonicalWriter writer(out, source);
  Json::sax_parse(text, &writer);
  return out;
}

}  // namespace interlock::formats
