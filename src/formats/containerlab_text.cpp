#include "formats/containerlab_text.hpp"

#include <algorithm>
#include <optional>

#include "base/error.hpp"
#include "base/plain_text.hpp"

namespace interlock::formats {
namespace {

std::string_view variable_at(std::string_view text) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return {text.begin(), std::ranges::find_if_not(text, in_name)};
}

// `expression` is NAME, or NAME with a default after -, =, :- or :=. The colon makes an empty value unset.
std::optional<std::string_view> variable_value(std::string_view expression, const Environment& environment) {
  const std::string_view name = variable_at(expression);
  std::string_view rest = expression.substr(name.size());
  const auto found = environment.find(std::string(name));
  const bool colon = rest.starts_with(':');
  rest.remove_prefix(colon ? 1 : 0);
  const bool has_default = rest.starts_with('-') || rest.starts_with('=');
  if (name.empty() || (!rest.empty() && !has_default)) return std::nullopt;
  if (found != environment.end() && !(colon && found->second.empty())) return found->second;
  return has_default ? std::optional(rest.substr(1)) : std::nullopt;
}

void append_expanded(std::string& out, std::string_view line, const Environment& environment,
                     std::set<std::string>& taken) {
  for (std::size_t dollar = 0; (dollar = line.find('$')) != std::string_view::npos;) {
    out += line.substr(0, dollar);
    line.remove_prefix(dollar + 1);
    const std::size_t brace = line.starts_with('{') ? line.substr(0, 1024).find('}') : std::string_view::npos;
    const bool braced = brace != std::string_view::npos;
    const std::string_view expression = braced ? line.substr(1, brace - 1) : variable_at(line);
    const auto value = variable_value(expression, environment);
    out += value.value_or("$");
    if (value) {
      if (environment.contains(std::string(variable_at(expression)))) taken.emplace(*value);
      line.remove_prefix(expression.size() + (braced ? 2 : 0));
    } else if (line.starts_with('$')) {
      line.remove_prefix(1);
    }
  }
  out.append(line).append(1, '\n');
}

}  // namespace

std::string expand_topology(std::string_view text, std::string_view file, const Environment& environment,
                            std::set<std::string>& taken) {
  std::string out;
  text = utf8_text(text, file);
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (trimmed(line).starts_with("{{")) {
      reject(
          "{}:{}: this topology is a Go template; import what `containerlab deploy --export-rendered` writes",
          file, number);
    }
    append_expanded(out, line, environment, taken);
  }
  return out;
}

}  // namespace interlock::formats
