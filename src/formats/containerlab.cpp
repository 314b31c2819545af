// A containerlab topology. A node's own value wins, then its group's, its kind's and the defaults.

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "formats/connection.hpp"
#include "formats/containerlab_kinds.hpp"
#include "formats/containerlab_text.hpp"
#include "formats/files.hpp"
#include "formats/readers.hpp"
#include "formats/references.hpp"

namespace interlock::formats {
namespace {

// The fields to which each level adds.
constexpr auto kAddedFields = std::to_array<std::string_view>(
    {"binds", "cap-add", "certificate", "config", "devices", "env", "env-files", "exec", "labels",
     "security-opts", "stages", "sysctls", "tmpfs", "volumes"});

Attributes unset_in(const Attributes& attributes) {
  return placeholders_in(attributes, "${", "it names an environment variable that is not set");
}

std::string bind_target(const std::string& bind) {
  const std::size_t start = bind.find(':') + 1;
  return bind.substr(start, bind.find(':', start) - start);
}

std::string added(JsonView under, JsonView over, bool binds) {
  if (under.is_object() && over.is_object()) {
    ObjectBuilder both;
    both.set_all(under);
    std::map<std::string_view, JsonView> before;
    for (const auto& [name, value] : under.members()) before.emplace(name, value);
    for (const auto& member : over.members()) {
      both.set(member.name(), added(before[member.quoted_name], member.value, false));
    }
    return both.finish().text();
  }
  if (!under.is_array() || !over.is_array()) return std::string(over.json());
  std::vector<std::string_view> items;
  std::map<std::string, std::size_t> places;
  for (const JsonView list : {under, over}) {
    for (const JsonView item : list.items()) {
      const auto [place, is_new] =
          places.try_emplace(binds ? bind_target(item.text()) : item.text(), items.size());
      if (is_new) items.emplace_back();
      items[place->second] = item.json();
    }
  }
  return fmt::format("[{}]", fmt::join(items, ","));
}

std::string_view first_text(std::initializer_list<YamlNode> nodes) {
  const auto* found = std::ranges::find_if(nodes, [](const YamlNode& node) { return !node.text().empty(); });
  return found == nodes.end() ? "" : found->text();
}

std::string container_name(const YamlNode& lab, std::string_view node) {
  const std::string_view prefix = lab["prefix"].is_null() ? "clab" : lab["prefix"].text("prefix");
  if (prefix.empty()) return std::string(node);
  if (prefix == "__lab-name") return fmt::format("{}-{}", lab["name"].text("name"), node);
  return fmt::format("{}-{}-{}", prefix, lab["name"].text("name"), node);
}

void add_login(Attributes& attributes, std::string_view kind, const std::string& container) {
  const LabKind usual = lab_kind(kind);
  if (kind.ends_with("bridge") || kind == "host") return;
  const JsonView fields(attributes);
  const JsonView address = fields.first_of({"mgmt-ipv4", "mgmt_ipv4", "mgmt-ipv6", "mgmt_ipv6"});
  ObjectBuilder login;
  login.set_text("host", address.is_null() ? container : address.text())
      .set_unless_empty("platform", quote(usual.platform))
      .set_unless_empty("username", quote(usual.username))
      .set_unless_empty("password", quote(usual.password))
      .set_unless_empty("username", fields["credentials"]["username"])
      .set_unless_empty("password", fields["credentials"]["password"])
      .set_unless_empty("ssh_key", fields["credentials"]["identity-file"]);
  attributes.patch(login.finish());
}

struct Lineage {
  std::string_view kind, group;
  std::array<YamlNode, 3> levels;  // What the node inherits, of which later ones win.
};

Lineage lineage_of(const YamlNode& lab, const YamlNode& node) {
  const YamlNode defaults = lab["topology"]["defaults"];
  const YamlNode kinds = lab["topology"]["kinds"];
  const YamlNode groups = lab["topology"]["groups"];
  const std::string_view kind =
      first_text({node["kind"], groups[node["group"].text("group")]["kind"],
                  groups[defaults["group"].text("group")]["kind"], defaults["kind"]});
  const std::string_view group = first_text({node["group"], kinds[kind]["group"], defaults["group"]});
  return {kind, group, {defaults, kinds[kind], groups[group]}};
}

// What is inherited can be far larger than the file, so it is measured before any of it is copied.
void measure_inheritance(const YamlNode& lab) {
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> sizes;
  std::size_t bytes = 0;
  for (const auto& node : lab["topology"]["nodes"].members("nodes")) {
    const auto [kind, group, levels] = lineage_of(lab, node.value);
    const auto [size, is_new] = sizes.try_emplace({kind, group});
    for (const YamlNode& level : levels) size->second += is_new ? level.json().size() : 0;
    check_bytes(bytes += size->second, node.key.where());
  }
}

Device lab_node(const YamlNode& lab, std::string_view name, const YamlNode& node) {
  const auto [kind, group, levels] = lineage_of(lab, node);
  ObjectBuilder fields;
  std::map<std::string_view, std::string> sums;
  for (const YamlNode& level : {levels[0], levels[1], levels[2], node}) {
    for (const auto& field : level.members("a node's settings")) {
      if (field.value.is_null()) continue;
      std::string value = field.value.json();
      if (std::ranges::count(kAddedFields, field.name) > 0) {
        std::string& sum = sums.try_emplace(field.name, "null").first->second;
        value = sum = added(sum, value, field.name == "binds");
      }
      fields.set(field.name, value);
    }
  }
  if (!kind.empty()) fields.set_text("kind", kind);
  if (!group.empty()) fields.set("groups", string_array(std::array{group}));
  Device device = {.name = std::string(name), .attributes = fields.finish()};
  add_login(device.attributes, kind, kind == "ext-container" ? device.name : container_name(lab, name));
  device.unresolved = unset_in(device.attributes);
  return device;
}

// A login that holds one of this machine's variables would send it to a host that the topology chose. Shorter
// values are no secrets, and turn up by chance.
void withhold_variables(Device& device, const std::set<std::string>& values) {
  constexpr std::size_t kShortestSecret = 6;
  for (const auto& member : device.attributes) {
    const std::string name = member.name();
    if (name != "connection" && !is_connection_setting(name)) continue;
    const auto is_in_setting = [&](const std::string& value) {
      const std::string json = quote(value);
      return value.size() >= kShortestSecret &&
             member.value.find(json.substr(1, json.size() - 2)) != std::string_view::npos;
    };
    if (std::ranges::any_of(values, is_in_setting)) device.unresolved.set(name, quote(kUntrustedReason));
  }
}

// Either "node:port" or a mapping, whose other fields go to `attributes` behind `side`.
Link::End lab_endpoint(const YamlNode& endpoint, std::string_view side, ObjectBuilder& attributes) {
  if (!endpoint.is_mapping()) {
    const std::string_view text = endpoint.text("an endpoint");
    const std::size_t colon = text.find(':');
    if (colon == std::string_view::npos) endpoint.reject("an endpoint must read node:interface");
    return {.device = std::string(text.substr(0, colon)), .port = std::string(text.substr(colon + 1))};
  }
  for (const auto& field : endpoint.members()) {
    if (field.name == "node" || field.name == "interface") continue;
    attributes.set(fmt::format("{}_{}", side, field.name), field.value.json());
  }
  return {.device = std::string(endpoint["node"].text("node")),
          .port = std::string(endpoint["interface"].text("interface"))};
}

void add_lab_link(const YamlNode& entry, const std::unordered_set<std::string_view>& nodes,
                  Inventory& inventory) {
  const auto skip = [&](std::string_view type) {
    inventory.skipped.push_back({entry.where(), fmt::format("a {} link does not join two nodes", type)});
  };
  if (entry.find("endpoint")) return skip(entry["type"].text("type"));
  const std::vector<YamlNode> ends = entry["endpoints"].items("endpoints");
  if (ends.size() != 2) entry.reject("a link needs two endpoints");
  ObjectBuilder attributes;
  Link link = {lab_endpoint(ends[0], "a", attributes), lab_endpoint(ends[1], "z", attributes)};
  for (const std::string& node : {link.a.device, link.z.device}) {
    if (nodes.contains(node)) continue;
    if (node == "host" || node == "mgmt-net" || node == "macvlan") return skip(node);
    entry.reject(fmt::format("this link names the node {}, which is not declared", quote(node)));
  }
  for (const auto& [name, place, value] : entry.members()) {
    if ((name == "ipv4" || name == "ipv6") && value.is_sequence()) {
      const std::vector<YamlNode> addresses = value.items();
      for (std::size_t side = 0; side < std::min<std::size_t>(addresses.size(), 2); ++side) {
        attributes.set_unless_empty(fmt::format("{}_{}", "az"[side], name), addresses[side].json());
      }
    } else if (name != "endpoints") {
      attributes.set(name, value.json());
    }
  }
  link.attributes = attributes.finish();
  link.unresolved = unset_in(link.attributes);
  inventory.add(std::move(link), entry.where());
}

}  // namespace

void read_containerlab(const Path& path, Inventory& inventory) {
  std::set<std::string> variables;
  const YamlDocument document(expand_topology(read_source(path), path.string(), own_environment(), variables),
                              path.string());
  const YamlNode lab = document.root();
  if (!lab["topology"].is_mapping()) lab.reject("a containerlab file needs a `topology` mapping");
  measure_inheritance(lab);
  std::unordered_set<std::string_view> nodes;
  for (const auto& node : lab["topology"]["nodes"].members("nodes")) {
    if (node.name.find("${") != std::string_view::npos || node.name.find("{{") != std::string_view::npos) {
      node.key.reject("this node's name depends on a variable that is not set");
    }
    nodes.insert(node.name);
    Device device = lab_node(lab, node.name, node.value);
    if (!inventory.trusted && !variables.empty()) withhold_variables(device, variables);
    inventory.add(std::move(device), node.key.where());
  }
  for (const YamlNode& entry : lab["topology"]["links"].items("links")) add_lab_link(entry, nodes, inventory);
}

}  // namespace interlock::formats
