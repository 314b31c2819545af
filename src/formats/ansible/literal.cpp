#include "formats/ansible/literal.hpp"

#include <fmt/format.h>

#include <optional>

#include "base/plain_text.hpp"
#include "base/yaml.hpp"
#include "formats/json_text.hpp"

namespace interlock::formats::ansible {
namespace {

// Each method gives JSON, or nothing if the text is not a literal.
class PythonLiteral {
 public:
  explicit PythonLiteral(std::string_view text) : rest_(text) {}

  // Values separated by commas are a tuple even without parentheses.
  std::optional<std::string> whole() {
    std::vector<std::string> items;
    bool comma = false;
    do {
      if (comma && at_end()) break;
      auto item = value(0);
      if (!item) return std::nullopt;
      items.push_back(std::move(*item));
    } while (take(',') && (comma = true));
    if (!at_end() || (comma && respelt_)) return std::nullopt;
    return comma ? fmt::format("[{}]", fmt::join(items, ",")) : items[0];
  }

 private:
  bool at_end() { return trimmed(rest_).empty() || trimmed(rest_).starts_with('#'); }

  bool take(char wanted) {
    rest_ = trimmed(rest_);
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::optional<std::string> value(int depth) {
    if (depth == kMaxYamlDepth) return std::nullopt;
    if (take('[')) return collection(']', depth);
    if (take('(')) return collection(')', depth);
    if (take('{')) return collection('}', depth);
    if (take('"')) return string('"');
    if (take('\'')) return string('\'');
    const std::string_view word = rest_.substr(0, rest_.find_first_of(",:]}) \t#"));
    rest_.remove_prefix(word.size());
    if (word == "True" || word == "False") return lower_case(word);
    if (word == "None") return "null";
    if (is_exact_number(word)) return std::string(word);
    if (word.empty() || number_or_string(word).starts_with('"')) return std::nullopt;
    respelt_ = true;
    return quote(word);
  }

  std::optional<std::string> collection(char closer, int depth) {
    std::vector<std::string> items;
    ObjectBuilder members;
    bool comma = true;
    for (; !take(closer); comma = take(',')) {
      const auto item = comma ? value(depth + 1) : std::nullopt;
      if (!item) return std::nullopt;
      items.push_back(*item);
      if (closer != '}') continue;
      const auto member = take(':') ? value(depth + 1) : std::nullopt;
      if (!member) return std::nullopt;
      members.set(JsonView(*item).text(), *member);
    }
    if (closer == '}') return members.finish().text();
    return closer == ')' && items.size() == 1 && !comma ? items[0]
                                                        : fmt::format("[{}]", fmt::join(items, ","));
  }

  std::optional<std::string> string(char closer) {
    constexpr std::string_view kEscapes = "\\'\"nrt";
    constexpr std::string_view kMeanings = "\\'\"\n\r\t";
    std::string text;
    for (; !rest_.empty() && rest_[0] != closer; rest_.remove_prefix(1)) {
      const std::size_t escape =
          rest_.size() > 1 && rest_[0] == '\\' ? kEscapes.find(rest_[1]) : std::string_view::npos;
      text += escape == std::string_view::npos ? rest_[0] : kMeanings[escape];
      if (escape != std::string_view::npos) rest_.remove_prefix(1);
    }
    return take(closer) ? std::optional(quote(text)) : std::nullopt;
  }

  std::string_view rest_;
  bool respelt_ = false;
};

}  // namespace

std::string ini_value(std::string_view text) {
  auto literal = PythonLiteral(text).whole();
  return literal ? std::move(*literal) : quote(text);
}

}  // namespace interlock::formats::ansible
