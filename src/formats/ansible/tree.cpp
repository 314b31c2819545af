// Ansible's inventories and variables in YAML and JSON.

#include <algorithm>

#include "base/error.hpp"
#include "base/plain_text.hpp"
#include "base/yaml.hpp"
#include "formats/ansible/hosts.hpp"

namespace interlock::formats::ansible {
namespace {

void warn_of_repeats(const YamlDocument& document, Inventory& inventory) {
  for (const YamlNode& key : document.overridden_keys()) {
    inventory.skipped.push_back({key.where(), "a later key of the same name replaces it, as in Ansible"});
  }
}

Attributes variables_in(const YamlNode& node) {
  if (node.is_null()) return {};
  if (!node.is_mapping()) node.reject("variables must be a mapping of names to values");
  return Attributes::from_text(node.json(kUnsafe));
}

// A single name stands for a mapping with that one key.
std::vector<YamlDocument::Member> named_entries(const YamlNode& node, std::string_view what) {
  if (node.is_scalar()) return {{node.text(), node, node[""]}};
  return node.members(what);
}

Group& read_group(const YamlDocument::Member& entry, Hosts& hosts, Inventory& inventory) {
  Group& group = hosts.group(entry.name, entry.key.where());
  group.declared = true;
  for (const auto& [key, place, value] : entry.value.members("a group")) {
    if (key == "vars") {
      group.variables.push_back(hosts.keep(variables_in(value)));
    } else if (key == "children") {
      for (const auto& child : named_entries(value, key))
        read_group(child, hosts, inventory).parents.push_back(&group);
    } else if (key == "hosts") {
      for (const auto& host : named_entries(value, key)) {
        hosts.add_pattern(host.name, group, variables_in(host.value), host.key.where());
      }
    } else {
      inventory.skipped.push_back({fmt::format("{}: `{}` of {}", place.where(), key, entry.name),
                                   "a group has only `hosts`, `vars` and `children`"});
    }
  }
  return group;
}

// Here hosts and children are lists, and names are never patterns.
bool is_script_output(JsonView root) {
  for (const auto& member : root.members()) {
    const JsonView group(member.value);
    if (member.name() == "_meta" || group.is_array() || group["hosts"].is_array() ||
        group["children"].is_array())
      return true;
  }
  return false;
}

void read_script_output(JsonView root, std::string_view file, Hosts& hosts) {
  for (const auto& member : root.members()) {
    if (member.name() == "_meta") continue;
    const JsonView body(member.value);
    Group& group = hosts.group(member.name(), file);
    group.declared = true;
    group.variables.push_back(hosts.keep(body["vars"].attributes()));
    for (const JsonView name : (body.is_array() ? body : body["hosts"]).items()) {
      hosts.host((name.is_object() ? name[kUnsafe] : name).text()).groups.push_back(&group);
    }
    for (const JsonView name : body["children"].items()) {
      Group& child = hosts.group(name.text(), file);
      child.declared = true;
      child.parents.push_back(&group);
    }
  }
  for (const auto& host : root["_meta"]["hostvars"].members()) {
    hosts.host(host.name()).variables.push_back(hosts.keep(JsonView(host.value).attributes()));
  }
}

// JSON goes to its own parser, since YAML's refuses some of its escapes.
std::optional<std::string> as_json_object(std::string_view text, std::string_view file) {
  const std::size_t brace = text.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  if (brace == std::string_view::npos || text[brace] != '{' ||
      !trimmed(text.substr(brace + 1)).starts_with('"')) {
    return std::nullopt;
  }
  return canonical_json(text, file);
}

}  // namespace

std::optional<std::string> read_tree(std::string_view text, std::string_view file, Hosts& hosts,
                                     Inventory& inventory) {
  if (const auto json = as_json_object(text, file); json && is_script_output(JsonView(*json))) {
    read_script_output(JsonView(*json), file, hosts);
    return std::nullopt;
  }
  const YamlDocument document(text, file, YamlDocument::RepeatedKeys::last_wins);
  const YamlNode root = document.root();
  if (root["plugin"].is_scalar())
    return "it configures a plugin; import what `ansible-inventory --list` prints";
  const auto is_group = [](const YamlDocument::Member& entry) {
    return entry.name == "all" || entry.value.find("hosts") || entry.value.find("children") ||
           entry.value.find("vars");
  };
  if (!root.is_mapping() || std::ranges::none_of(root.members(), is_group))
    return "it holds no group of hosts";
  warn_of_repeats(document, inventory);
  for (const auto& entry : root.members()) {
    if (entry.value.is_mapping() || entry.value.is_null()) {
      read_group(entry, hosts, inventory);
    } else {
      inventory.skipped.push_back({entry.key.where(), "a group must be a mapping"});
    }
  }
  hosts.expand();
  return std::nullopt;
}

Attributes read_variables(std::string_view text, std::string_view file, Inventory& inventory) {
  if (file.ends_with(".json")) return JsonView(canonical_json(text, file)).attributes();
  const YamlDocument document(text, file, YamlDocument::RepeatedKeys::last_wins);
  warn_of_repeats(document, inventory);
  return variables_in(document.root());
}

}  // namespace interlock::formats::ansible
