#include "network/filter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace interlock::network {
namespace {

bool value_matches(std::string_view value, std::string_view wanted) {
  if (value == wanted || (wanted.starts_with('"') && value == wanted.substr(1, wanted.size() - 2)))
    return true;
  if (!value.starts_with('[')) return false;
  for (std::string_view rest = value.substr(1); rest.size() > 1;) {
    const std::size_t length = value_length(rest);
    if (value_matches(rest.substr(0, length), wanted)) return true;
    rest.remove_prefix(length + 1);
  }
  return false;
}

bool attribute_matches(const Attributes& attributes, std::string_view name, std::string_view wanted) {
  if (const auto value = attributes.find(name)) return value_matches(*value, wanted);
  const std::size_t dot = name.find('.');
  const auto parent = dot == std::string_view::npos ? std::nullopt : attributes.find(name.substr(0, dot));
  if (parent && parent->starts_with('{')) {
    return attribute_matches(Attributes::from_text(std::string(*parent)), name.substr(dot + 1), wanted);
  }
  // A device that was never drained is not drained.
  return value_matches("null", wanted) || (name == "drained" && value_matches("false", wanted));
}

}  // namespace

bool Filter::passes(const Attributes& attributes) const {
  for (const auto& condition : where) {
    if (!attribute_matches(attributes, condition.name(), condition.value)) return false;
  }
  return std::ranges::all_of(groups, [&](const std::string& group) {
    return attribute_matches(attributes, "groups", quote(group));
  });
}

std::string Filter::label() const {
  std::string text;
  for (const auto& condition : where) text += fmt::format(" where {}={}", condition.name(), condition.value);
  for (const std::string& group : groups) text += " in group " + group;
  return text;
}

}  // namespace interlock::network
