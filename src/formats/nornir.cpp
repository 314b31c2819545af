// Nornir's SimpleInventory. A host's own value wins, then each of its groups' in the order listed, a group's
// parents before the next group, and then the defaults.

#include <algorithm>
#include <deque>
#include <map>
#include <ranges>

#include "base/error.hpp"
#include "base/yaml.hpp"
#include "formats/connection.hpp"
#include "formats/files.hpp"
#include "formats/readers.hpp"

namespace interlock::formats {
namespace {

constexpr auto kNornirFields =
    std::to_array<std::string_view>({"hostname", "port", "username", "password", "platform"});

// The first of these connection plugins that has options gives the settings.
constexpr auto kNornirPlugins = std::to_array<std::string_view>(
    {"netmiko", "scrapli", "napalm", "paramiko", "ncclient", "scrapli_netconf"});

struct NornirFiles {
  Path hosts, groups, defaults;
};

// A host, a group or the defaults; or several, merged.
struct Element {
  Attributes fields;
  Attributes data;
  Attributes options;  // By plugin.
  std::vector<YamlNode> groups;
  bool plain = true;  // It has no options, and no data that could be taken for a field or a setting.
};

Path yaml_file(const Path& folder, const std::string& stem) {
  return exists(folder / (stem + ".yml")) && !exists(folder / (stem + ".yaml")) ? folder / (stem + ".yml")
                                                                                : folder / (stem + ".yaml");
}

NornirFiles files_in_config(const Path& config) {
  const YamlDocument document(read_source(config), config.string());
  const YamlNode plugin = document.root()["inventory"]["plugin"];
  if (!plugin.is_null() && !plugin.text().ends_with("SimpleInventory")) {
    plugin.reject("only SimpleInventory's files can be read; import this plugin's own source");
  }
  const auto file = [&](std::string_view option, std::string_view usual) {
    const std::string_view named = document.root()["inventory"]["options"][option].text(option);
    return config.parent_path() / (named.empty() ? usual : named);
  };
  return {file("host_file", "hosts.yaml"), file("group_file", "groups.yaml"),
          file("defaults_file", "defaults.yaml")};
}

NornirFiles nornir_files(const Path& path) {
  if (is_directory(path)) {
    const Path hosts = yaml_file(path, "hosts");
    const Path config = yaml_file(path, "config");
    return exists(hosts) || !exists(config) ? nornir_files(hosts) : files_in_config(config);
  }
  if (path.stem() == "config") return files_in_config(path);
  return {path, yaml_file(path.parent_path(), "groups"), yaml_file(path.parent_path(), "defaults")};
}

// Options are inherited field by field, and `extras` whole.
Attributes merged_options(const Attributes& under, const Attributes& over) {
  Attributes merged = under;
  for (const auto& plugin : over) {
    ObjectBuilder options;
    options.set_all(JsonView(under)[plugin.name()]);
    for (const auto& option : JsonView(plugin.value).members()) {
      if (option.value != "null") options.set(option.name(), option.value);
    }
    merged.set(plugin.name(), options.finish().text());
  }
  return merged;
}

Attributes plugin_settings(const Attributes& fields, const Attributes& options) {
  ObjectBuilder settings;
  settings.set_all(fields);
  const auto* plugin =
      std::ranges::find_if(kNornirPlugins, [&](auto name) { return options.find(name).has_value(); });
  if (plugin == kNornirPlugins.end()) return settings.finish();
  const JsonView chosen = JsonView(options)[*plugin];
  for (const std::string_view field : kNornirFields) settings.set_unless_empty(field, chosen[field]);
  if (plugin->starts_with("nc") || plugin->ends_with("netconf")) settings.set_text("driver", "netconf");
  const JsonView extras = *plugin == "napalm" ? chosen["extras"]["optional_args"] : chosen["extras"];
  if (*plugin == "netmiko") {
    // Nornir lets these replace what it made of the fields.
    for (const std::string_view name : {"host", "port", "username", "password"})
      settings.set_unless_empty(name, extras[name]);
    settings.set_unless_empty("platform", extras["device_type"]);
  }
  if (extras["ssh_config_file"].is_string()) settings.set("ssh_config", extras["ssh_config_file"].json());
  settings.set_unless_empty("known_hosts", extras["alt_key_file"]);
  settings.set_unless_empty("ssh_key", extras.first_of({"key_file", "key_filename", "auth_private_key"}));
  if (const JsonView secret = extras.first_of({"secret", "enable_password", "auth_secondary"});
      !secret.is_null()) {
    settings.set("enable", "true").set("enable_password", secret.json());
  }
  return settings.finish();
}

class NornirReader {
 public:
  NornirReader(const NornirFiles& files, Inventory& inventory) : inventory_(inventory), files_(files) {
    if (exists(files.defaults)) defaults_ = element(open(files.defaults), "the defaults");
    if (!exists(files.groups)) return;
    for (const auto& group : open(files.groups).members("a groups file")) {
      groups_.emplace(group.name, element(group.value, group.name));
    }
  }

  void read_hosts() {
    const auto hosts = open(files_.hosts).members("a hosts file");
    // What is inherited can be far larger than the files, so it is measured before any of it is copied.
    std::size_t bytes = 0;
    for (const auto& host : hosts) {
      const Element& inherited = inherited_from(host.value["groups"].items("groups")).values;
      check_bytes(bytes += inherited.data.text().size(), files_.hosts.native());
    }
    inventory_.devices.reserve(hosts.size());
    for (const auto& host : hosts) {
      const Element own = element(host.value, host.name);
      const Inherited& inherited = inherited_from(own.groups);
      Device device = {.name = std::string(host.name)};
      if (own.plain && inherited.values.plain) {
        builder_.set_all(inherited.values.data)
            .set_all(inherited.values.fields)
            .set("groups", inherited.names);
        device.attributes = builder_.set_all(own.data).set_all(own.fields).finish();
      } else {
        separate_settings(device, merged(inherited.values, own), inherited.names);
      }
      device.unresolved = placeholders_in(device.attributes);
      inventory_.add(std::move(device), files_.hosts.native());
    }
  }

 private:
  struct Inherited {
    Element values;
    std::string names;  // As JSON.
  };

  YamlNode open(const Path& file) { return documents_.emplace_back(read_source(file), file.string()).root(); }

  Element element(const YamlNode& node, std::string_view name) {
    Element element;
    for (const auto& [key, place, value] : node.members(name)) {
      if (value.is_null()) continue;
      if (key == "data" || key == "connection_options") {
        if (!value.is_mapping()) value.reject(fmt::format("{} must be a mapping of names to values", key));
        (key == "data" ? element.data : element.options) = Attributes::from_text(value.json());
      } else if (key == "groups") {
        element.groups = value.items(key);
      } else if (std::ranges::count(kNornirFields, key) > 0) {
        const std::string_view text = value.text(key);
        builder_.set(key, key == "password" ? quote(text) : value.json());
      } else if (key != "name") {
        inventory_.skipped.push_back({fmt::format("{}: `{}` of {}", place.where(), key, name),
                                      "Nornir has no such field; other values go under `data`"});
      }
    }
    element.fields = builder_.finish();
    element.plain = element.options.empty();
    for (const auto& member : element.data) {
      const std::string key = member.name();
      element.plain = element.plain && key != "groups" && key != "connection" && !is_connection_setting(key);
    }
    return element;
  }

  Element merged(const Element& under, const Element& over) {
    return {builder_.set_all(under.fields).set_all(over.fields).finish(),
            builder_.set_all(under.data).set_all(over.data).finish(),
            merged_options(under.options, over.options),
            {},
            under.plain && over.plain};
  }

  void list_groups(const std::vector<YamlNode>& names, std::vector<std::string_view>& order,
                   std::vector<std::string_view>& path) const {
    for (const YamlNode& node : names) {
      const std::string_view name = node.text("a group's name");
      const auto group = groups_.find(name);
      if (group == groups_.end()) {
        node.reject(fmt::format("the group {} is not defined in {}", quote(name), files_.groups.string()));
      }
      if (std::ranges::count(path, name) > 0)
        node.reject(fmt::format("the group {} contains itself", quote(name)));
      if (path.size() == kMaxGroupDepth)
        node.reject(fmt::format("groups nest more than {} deep", kMaxGroupDepth));
      if (std::ranges::count(order, name) > 0) continue;
      order.push_back(name);
      path.push_back(name);
      list_groups(group->second.groups, order, path);
      path.pop_back();
    }
  }

  // Worked out once for each distinct list of groups.
  const Inherited& inherited_from(const std::vector<YamlNode>& groups) {
    std::string key;
    for (const YamlNode& group : groups) key.append(group.text("a group's name")).append(1, '\0');
    const auto [entry, is_new] = inherited_.try_emplace(std::move(key));
    if (is_new) {
      std::vector<std::string_view> order;
      std::vector<std::string_view> path;
      list_groups(groups, order, path);
      Element values = merged({}, defaults_);
      for (const std::string_view name : std::views::reverse(order))
        values = merged(values, groups_.at(name));
      entry->second = {std::move(values), string_array(order)};
    }
    return entry->second;
  }

  // Gives the device a `connection`, so that its data cannot be taken for settings.
  void separate_settings(Device& device, const Element& host, std::string_view groups) {
    for (const auto& member : host.data) {
      std::string key = member.name();
      if (key == "groups" || host.fields.find(key).value_or(member.value) != member.value) {
        inventory_.warnings.push_back(
            {device.name, fmt::format("its data `{0}` is now `data_{0}`, since `{0}` is a field", key)});
        key.insert(0, "data_");
      }
      builder_.set(key, member.value);
    }
    device.attributes = builder_.set_all(host.fields).set("groups", groups).finish();
    Attributes settings = plugin_settings(host.fields, host.options);
    if (const auto platform = settings.get_text("platform"))
      settings.set("platform", quote(platform_named(*platform)));
    attach_connection(device, settings, inventory_);
  }

  Inventory& inventory_;
  NornirFiles files_;
  ObjectBuilder builder_;
  std::deque<YamlDocument> documents_;
  Element defaults_;
  std::map<std::string_view, Element> groups_;
  std::unordered_map<std::string, Inherited> inherited_;
};

}  // namespace

void read_nornir(const Path& path, Inventory& inventory) {
  NornirReader(nornir_files(path), inventory).read_hosts();
}

}  // namespace interlock::formats
