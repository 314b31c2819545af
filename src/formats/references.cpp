#include "formats/references.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <unordered_set>

namespace interlock::formats {
namespace {

constexpr std::string_view kUntrustedSettingReason =
    "it chooses a program to run here, or which host keys to trust; if you trust the source, give "
    "--trust-references";

constexpr std::string_view kReferenceStart = "\"secret:";

class Disarmer {
 public:
  explicit Disarmer(const Inventory& inventory) : may_be_export_(!inventory.format.starts_with("netbox")) {
    for (const std::string& key : std::views::values(inventory.secrets.key_by_value)) own_keys_.insert(key);
  }

  // Returns the names of the attributes that it changed.
  std::vector<std::string> disarm(Attributes& attributes) const {
    std::vector<std::string> names;
    if (attributes.text().find(kReferenceStart) == std::string::npos) return names;
    std::string text;
    JsonView(attributes).rewrite(text, [&](std::string_view name, JsonView value) {
      const std::size_t start = text.size();
      append_disarmed(text, value);
      if (text.size() != start + value.json().size()) names.push_back(unquote(fmt::format("\"{}\"", name)));
    });
    if (!names.empty()) attributes = Attributes::from_text(std::move(text));
    return names;
  }

 private:
  void append_disarmed(std::string& out, JsonView value) const {
    if (value.is_object() || value.is_array()) {
      value.rewrite(out, [&](std::string_view, JsonView inner) { append_disarmed(out, inner); });
    } else if (value.json().starts_with(kReferenceStart) && is_foreign(value.text())) {
      append_quoted(out, "untrusted:" + value.text());
    } else {
      out += value.json();
    }
  }

  // The keys that imports make cannot be guessed, so a file that has one came from an export.
  bool is_foreign(std::string_view text) const {
    if (!text.starts_with(kStoredSecret)) return is_secret_reference(text);
    const std::string_view key = text.substr(kStoredSecret.size());
    return may_be_export_ ? !is_imported_key(key) : !own_keys_.contains(key);
  }

  bool may_be_export_;
  std::unordered_set<std::string_view> own_keys_;
};

// An ssh configuration can run programs here, and the other two decide which hosts are sent passwords.
bool needs_trust(std::string_view setting, JsonView value) {
  return (setting == "ssh_config" || setting == "known_hosts" || setting == "accept_new_host_keys") &&
         !value.is_empty() && value.json() != "false";
}

// Whether a playbook would take the variable for a program to run, or for its arguments.
bool names_a_program(std::string_view variable) {
  constexpr auto kEndings = std::to_array<std::string_view>(
      {"_args", "_command", "_config_file", "_exe", "_executable", "_flags", "_interpreter", "_ssh_config"});
  return variable.starts_with("ansible_") &&
         std::ranges::any_of(kEndings, [&](std::string_view end) { return variable.ends_with(end); });
}

void disarm_settings(Device& device) {
  std::vector<std::string> names;
  for (const auto& member : device.attributes) {
    const std::string_view name = member.quoted_name.substr(1, member.quoted_name.size() - 2);
    if (names_a_program(name) || needs_trust(name, member.value)) names.emplace_back(name);
    if (name != "connection") continue;
    for (const auto& setting : JsonView(member.value).members()) {
      if (needs_trust(setting.name(), setting.value)) names.emplace_back(name);
    }
  }
  for (const std::string& name : names) device.unresolved.set(name, quote(kUntrustedSettingReason));
}

}  // namespace

void disarm_references(Inventory& inventory) {
  const Disarmer disarmer(inventory);
  for (Device& device : inventory.devices) {
    for (const std::string& name : disarmer.disarm(device.attributes)) {
      device.unresolved.set(name, quote(kUntrustedReason));
    }
    disarm_settings(device);
  }
  for (Link& link : inventory.links) {
    for (const std::string& name : disarmer.disarm(link.attributes))
      link.unresolved.set(name, quote(kUntrustedReason));
  }
}

}  // namespace interlock::formats
