#include <algorithm>
#include <array>
#include <set>

#include "base/files.hpp"
#include "base/text.hpp"
#include "formats/references.hpp"

namespace interlock::formats {
namespace {

constexpr std::string_view kUntrustedSettingReason =
    "it chooses a program to run here, or which host keys to trust; if you trust the source, give "
    "--trust-references";

// An ssh configuration can run programs here, and the other two decide which hosts are sent passwords.
bool needs_trust(std::string_view setting, JsonView value) {
  return (setting == "ssh_config" || setting == "known_hosts" || setting == "accept_new_host_keys") &&
         !value.is_empty() && value.json() != "false";
}

// Whether a playbook would take the variable for a program, for its arguments, or for leave to trust any
// host.
bool steers_playbooks(std::string_view variable) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"_args", "_command", "_config_file", "_exe", "_executable", "_flags", "_host_key_auto_add",
       "_host_key_checking", "_interpreter", "_ssh_config"});
  return variable.starts_with("ansible_") &&
         std::ranges::any_of(kEndings, [&](std::string_view end) { return variable.ends_with(end); });
}

bool names_a_key(std::string_view name) {
  return name == "ssh_key" || (name.starts_with("ansible_") && name.ends_with("_private_key_file"));
}

// A key never leaves this machine, and signs only for a host that is known, so inventories may name theirs
// wherever people keep them. The machine's own keys, its devices and a workspace's state are not such places.
bool is_place_for_a_key(const std::string& file) {
  const Path path = Path(file).lexically_normal();
  Path from_root;
  for (const Path& part : path.relative_path()) {
    if (part == ".interlock") return false;
    if (part != "..") from_root /= part;
  }
  const auto is_within = [&](const char* folder) { return from_root.native().starts_with(folder); };
  return from_root == path ||
         std::ranges::none_of(std::array{"dev/", "proc/", "sys/", "etc/ssh/"}, is_within);
}

bool names_p4_files(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"p4_entries", "p4_include", "p4_program", "p4_socket", "p4_target", "p4_traffic"});
  return name.starts_with("p4_") && std::ranges::count(kNames, name) > 0;
}

// Errors quote P4 files, and a switch is sent them, so they must be among the workspace's own and not hidden.
// The mark makes any other path lead nowhere, also for what does not ask whether it is resolved.
std::string confined_to_workspace(JsonView value) {
  std::string json;
  if (value.is_array()) {
    value.rewrite(json, [&](std::string_view, JsonView item) { json += confined_to_workspace(item); });
    return json;
  }
  const Path path = value.text();
  const auto is_hidden = [](const Path& part) { return part != "." && part.native().starts_with('.'); };
  if (path.is_relative() && std::ranges::none_of(path, is_hidden)) return std::string(value.json());
  return quote(std::string(kUntrusted) + path.native());
}

class SettingCheck {
 public:
  void check(Device& device) {
    Attributes marked;
    for (const auto& member : device.attributes) {
      const std::string_view name = member.quoted_name.substr(1, member.quoted_name.size() - 2);
      std::string_view reason = objection_to(name, member.value);
      if (name == "connection") {
        for (const auto& setting : JsonView(member.value).members()) {
          if (reason.empty()) reason = objection_to(setting.name(), setting.value);
        }
      } else if (names_p4_files(name) && confined_to_workspace(member.value) != member.value) {
        marked.set(name, confined_to_workspace(member.value));
        reason = kUntrustedReason;
      }
      if (!reason.empty()) device.unresolved.set(name, quote(reason));
    }
    if (!marked.empty()) device.attributes.patch(marked);
  }

  std::set<std::string> keys;

 private:
  std::string_view objection_to(std::string_view name, JsonView value) {
    if (steers_playbooks(name) || needs_trust(name, value)) return kUntrustedSettingReason;
    if (!names_a_key(name) || value.is_empty() || keys.contains(value.text())) return {};
    if (!is_place_for_a_key(value.text())) return kUntrustedReason;
    keys.insert(value.text());
    return {};
  }
};

}  // namespace

void disarm_settings(Inventory& inventory) {
  SettingCheck settings;
  for (Device& device : inventory.devices) settings.check(device);
  if (settings.keys.empty()) return;
  inventory.warnings.push_back(
      {list_some(settings.keys), "the source has its hosts logged in to with these keys"});
}

}  // namespace interlock::formats
