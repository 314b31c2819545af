#include "yang/stored_config.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "yang/edit.hpp"
#include "yang/json.hpp"
#include "yang/xml.hpp"

namespace interlock::yang {
namespace {

Node stored_tree(std::string_view stored, const Location& location) {
  return read_json(location.root(), Json::parse(stored), Origin::store);
}

// What `tree` has at `location`, under the nodes on the way there.
Node branch_of(const Node& tree, const Location& location) {
  const std::span<const Node> found = location.find(tree);
  return found.empty() ? Node{.definition = &location.root()}
                       : location.merging({found.begin(), found.end()});
}

Node read_data(const Location& location, const Json& data, std::string_view source) {
  if (!data.is_string() || location.definition().has_value()) return read_json_at(location, data);
  const std::string_view text = utf8_text(data.get_ref<const std::string&>(), source);
  if (without_margins(text).empty()) reject("{} is empty", source);
  if (without_margins(text).starts_with('<')) {
    Node edit = read_xml(location.root(), text, source);
    if (branch_of(edit, location) != edit)
      reject("{} has nodes outside {}", source, location.definition().path());
    return edit;
  }
  const Json value = parse_json(text, source);
  try {
    return read_json_at(location, value);
  } catch (const Error& error) {
    reject("{}: {}", source, error.what());
  }
}

}  // namespace

Json read_stored(std::string_view stored, const Location& location, bool as_xml) {
  const Node tree = stored_tree(stored, location);
  if (!as_xml) return to_json_at(location, tree);
  return location.find(tree).empty() ? Json() : Json(to_xml(branch_of(tree, location), Layout::indented));
}

StoredEdit::StoredEdit(Operation operation, Location location, const Json& data, std::string_view source,
                       Vault& vault)
    : operation_(operation), location_(std::move(location)), edit_{.definition = &location_.root()} {
  if (operation != Operation::remove) edit_ = read_data(location_, data, source);
  change_values(edit_, [&](Node& leaf) {
    if (leaf.definition->secret && !leaf.value.empty() && !is_reference(leaf.value)) vault.conceal(leaf);
  });
}

std::string StoredEdit::applied_to(std::string_view stored) const {
  Node tree = stored_tree(stored, location_);
  if (operation_ == Operation::replace && &location_.definition() == &location_.root()) {
    std::erase_if(tree.children, [&](const Node& top) {
      return std::ranges::binary_search(edit_.children, top.definition->order, {},
                                        [](const Node& given) { return given.definition->order; });
    });
  } else if (operation_ != Operation::merge) {
    // One entry is emptied rather than removed, so that it keeps its place in its list.
    const bool empties = operation_ == Operation::replace && !location_.names_all_entries();
    const Node clearing =
        location_.clearing(tree, empties ? Node::Operation::replace : Node::Operation::remove);
    tree = edited(std::move(tree), clearing);
  }
  return json_text(edited(std::move(tree), edit_));
}

}  // namespace interlock::yang
