#include "yang/changes.hpp"

#include <fmt/format.h>

#include "base/json.hpp"
#include "yang/path.hpp"
#include "yang/value.hpp"

namespace interlock::yang {
namespace {

std::optional<std::string> shown_value(const Node* node) {
  if (node == nullptr || !node->definition->has_value() || node->definition->repeats() ||
      node->form == Node::Form::empty) {
    return std::nullopt;
  }
  return node->form == Node::Form::text ? quote(node->value) : node->value;
}

void collect_changes(const Node* from, const Node* to, const Trail& above, std::vector<Change>& found) {
  for (const Match& match : match_children(from, to)) {
    const Node& node = match.either();
    const Definition& definition = *node.definition;
    const Trail trail = {&above, &node};
    const auto note = [&](Change::Kind kind) {
      found.push_back({kind, trail.path(), shown_value(match.from), shown_value(match.to)});
    };
    if (match.moved) note(Change::Kind::moved);
    if (match.from != nullptr && match.to != nullptr) {
      if (*match.from == *match.to) continue;
      if (without_margins(match.from->value) != without_margins(match.to->value)) note(Change::Kind::changed);
    } else if (definition.kind != Definition::Kind::container && !definition.is_key() &&
               definition.default_value != node.value) {
      note(match.from == nullptr ? Change::Kind::added : Change::Kind::removed);
    }
    collect_changes(match.from, match.to, trail, found);
  }
}

}  // namespace

std::vector<Change> changes(const Node& from, const Node& to) {
  std::vector<Change> found;
  collect_changes(&from, &to, Trail(), found);
  return found;
}

std::string describe(const std::vector<Change>& changes) {
  std::string text;
  for (const auto& [kind, path, from, to] : changes) {
    if (kind == Change::Kind::moved) {
      text += fmt::format("~ {}: moved\n", path);
    } else if (kind == Change::Kind::changed) {
      text += fmt::format("~ {}: {} -> {}\n", path, from.value_or("[null]"), to.value_or("[null]"));
    } else {
      const std::optional<std::string>& value = from ? from : to;
      text +=
          fmt::format("{} {}{}\n", kind == Change::Kind::added ? '+' : '-', path, value ? ": " + *value : "");
    }
  }
  return text;
}

}  // namespace interlock::yang
