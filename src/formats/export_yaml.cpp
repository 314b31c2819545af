// Values are written in YAML's flow style, with each string in double quotes, so that no reader retypes one.

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include "formats/ansible/settings.hpp"
#include "formats/connection.hpp"
#include "formats/export.hpp"

namespace interlock::formats {
namespace {

// What Ansible may make of a string: nothing, or also a template or a vault.
enum class Meaning { none, text_only, template_or_vault };

// JSON leaves unescaped some characters that YAML forbids or takes for line breaks.
void append_yaml_string(std::string& out, std::string_view json) {
  constexpr auto kEscapes =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\x7F", "\\x7f"},
                                                                    {"\u2028", "\\L"},
                                                                    {"\u2029", "\\P"},
                                                                    {"\uFEFF", "\\ufeff"},
                                                                    {"\uFFFE", "\\ufffe"},
                                                                    {"\uFFFF", "\\uffff"}});
  while (!json.empty()) {
    const auto* special = std::ranges::find_if(json, [](unsigned char c) { return c >= 0x7F; });
    out.append(json.begin(), special);
    json = {special, json.end()};
    const auto* escape =
        std::ranges::find_if(kEscapes, [&](const auto& each) { return json.starts_with(each.first); });
    if (escape != kEscapes.end()) {
      out += escape->second;
      json.remove_prefix(escape->first.size());
    } else if (json.starts_with('\xC2') && static_cast<unsigned char>(json[1]) < 0xA0) {
      out += fmt::format("\\x{:02x}", static_cast<unsigned char>(json[1]));
      json.remove_prefix(2);
    } else if (!json.empty()) {
      out += json[0];
      json.remove_prefix(1);
    }
  }
}

void append_ansible_string(std::string& out, JsonView value, Meaning meaning) {
  const std::string text = value.text();
  const std::string_view variable =
      std::string_view(text).substr(std::min(text.size(), kEnvironmentSecret.size()));
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (text.starts_with(kEnvironmentSecret) && std::ranges::all_of(variable, in_name)) {
    out += fmt::format("\"{{{{ lookup('env', '{}') }}}}\"", variable);
    return;
  }
  const bool braces = std::ranges::any_of(std::array{"{{", "{%", "{#"}, [&](const char* opener) {
    return text.find(opener) != std::string::npos;
  });
  if (meaning == Meaning::text_only && braces) out += "!unsafe ";
  if (meaning == Meaning::template_or_vault && is_vault(text)) out += "!vault ";
  append_yaml_string(out, value.json());
}

void append_yaml(std::string& out, JsonView value, Meaning meaning) {
  const std::string_view json = value.json();
  if (value.is_string()) {
    meaning == Meaning::none ? append_yaml_string(out, json) : append_ansible_string(out, value, meaning);
  } else if (value.is_array()) {
    value.rewrite(out, [&](std::string_view, JsonView item) { append_yaml(out, item, meaning); });
  } else if (value.is_object()) {
    std::string_view gap;
    out += '{';
    for (const auto& member : value.members()) {
      append_yaml_string(out += std::exchange(gap, ", "), member.quoted_name);
      append_yaml(out += ": ", member.value, meaning);
    }
    out += '}';
  } else if (value.is_number() && json.find('e') != std::string_view::npos &&
             json.find('.') == std::string_view::npos) {
    out.append(json.substr(0, json.find('e')))
        .append(".0")
        .append(json.substr(json.find('e')));  // For YAML 1.1.
  } else {
    out += json;
  }
}

void append_key(std::string& out, std::size_t indent, std::string_view name) {
  append_yaml_string(out.append(indent, ' '), quote(name));
  out += ':';
}

void append_entry(std::string& out, std::size_t indent, std::string_view name, JsonView value,
                  Meaning meaning = Meaning::none) {
  append_key(out, indent, name);
  append_yaml(out += ' ', value, meaning);
  out += '\n';
}

std::vector<std::string> groups_of(JsonView attributes) {
  const JsonView groups = attributes["groups"];
  std::vector<std::string> names;
  for (const JsonView group : groups.is_array() ? groups.items() : std::vector{groups}) {
    if (!group.is_empty()) names.push_back(group.text());
  }
  return names;
}

std::string ansible_name(std::string name, std::unordered_set<std::string>& taken) {
  const std::size_t colon = name.find(':');
  const bool has_port =
      colon != std::string::npos && name.find_first_not_of("0123456789", colon + 1) == std::string::npos;
  if (!has_port && name.find('[') == std::string::npos) return name;
  std::ranges::replace_if(name, [](char c) { return c == ':' || c == '[' || c == ']'; }, '_');
  while (!taken.insert(name).second) name += '_';
  return name;
}

}  // namespace

std::string ansible_inventory(JsonView listing, std::vector<Notice>& warnings) {
  const std::vector<JsonView> devices = listing["devices"].items();
  std::unordered_set<std::string> taken;
  for (const JsonView device : devices) taken.insert(device["name"].text());
  std::map<std::string, std::string> members;
  std::string out = "all:\n  hosts:\n";
  for (const JsonView device : devices) {
    const std::string own_name = device["name"].text();
    const std::string name = ansible_name(own_name, taken);
    if (name != own_name) warnings.push_back({own_name, "Ansible would misread this name, so it is " + name});
    const JsonView attributes = device["attributes"];
    const JsonView unresolved = device["unresolved"];
    const Attributes derived = ansible::connection_variables(connection_of(attributes));
    const Attributes variables = ObjectBuilder().set_all(derived).set_all(attributes).finish();
    append_key(out, 4, name);
    out += '\n';
    for (const auto& member : variables) {
      const std::string variable = member.name();
      if (variable == "groups" || (variable == "connection" && member.value.starts_with('{'))) continue;
      append_entry(out, 6, variable, member.value,
                   unresolved[variable].is_null() ? Meaning::text_only : Meaning::template_or_vault);
    }
    for (const std::string& group : groups_of(attributes)) {
      if (group == "all" || group == "ungrouped") continue;
      append_key(members[group], 8, name);
      members[group] += '\n';
    }
  }
  out += "  children:\n";
  for (const auto& [group, hosts] : members) {
    append_key(out, 4, group);
    out.append("\n      hosts:\n").append(hosts);
  }
  return out;
}

std::map<std::string, std::string> nornir_inventory(JsonView listing) {
  std::string hosts = "---\n";
  std::set<std::string> groups;
  for (const JsonView device : listing["devices"].items()) {
    const JsonView attributes = device["attributes"];
    const Attributes connection = connection_of(attributes);
    const JsonView settings(connection);
    ObjectBuilder builder;
    builder.set_unless_empty("hostname", settings.first_of({"host", "hostname"}));
    for (const char* field : {"password", "platform", "port", "username"})
      builder.set_unless_empty(field, settings[field]);
    const Attributes fields = builder.finish();
    append_key(hosts, 0, device["name"].text());
    hosts += '\n';
    for (const auto& field : fields) append_entry(hosts, 2, field.name(), field.value);

    const std::vector<std::string> names = groups_of(attributes);
    groups.insert(names.begin(), names.end());
    append_entry(hosts, 2, "groups", string_array(names));
    builder.set_unless_empty("key_file", settings["ssh_key"])
        .set_unless_empty("secret", settings["enable_password"]);
    if (const Attributes extras = builder.finish(); !extras.empty()) {
      append_entry(hosts, 2, "connection_options",
                   fmt::format(R"({{"netmiko":{{"extras":{}}}}})", extras.text()));
    }
    std::string_view heading = "  \"data\":\n";
    for (const auto& member : attributes.members()) {
      const std::string name = member.name();
      if (name == "groups" || fields.find(name) == member.value) continue;
      append_entry(hosts += std::exchange(heading, ""), 4, name, member.value);
    }
  }
  std::string group_file = "---\n";
  for (const std::string& group : groups) append_entry(group_file, 0, group, std::string_view("{}"));
  return {{"hosts.yaml", std::move(hosts)},
          {"groups.yaml", std::move(group_file)},
          {"defaults.yaml", "---\n{}\n"}};
}

}  // namespace interlock::formats
