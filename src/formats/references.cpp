#include "formats/references.hpp"

#include <fmt/format.h>

#include <ranges>
#include <unordered_set>

namespace interlock::formats {
namespace {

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
    if (value.json().find(kReferenceStart) == std::string_view::npos) {
      out += value.json();
    } else if (value.is_array()) {
      value.rewrite(out, [&](std::string_view, JsonView item) { append_disarmed(out, item); });
    } else if (value.is_object()) {
      ObjectBuilder members;
      for (const auto& member : value.members()) {
        std::string json;
        append_disarmed(json, member.value);
        members.set(disarmed(member.name()), json);
      }
      out += members.finish().text();
    } else {
      append_quoted(out, disarmed(value.text()));
    }
  }

  std::string disarmed(const std::string& text) const {
    return is_foreign(text) ? std::string(kUntrusted) + text : text;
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

}  // namespace

void disarm_references(Inventory& inventory) {
  const Disarmer disarmer(inventory);
  for (Device& device : inventory.devices) {
    for (const std::string& name : disarmer.disarm(device.attributes)) {
      device.unresolved.set(name, quote(kUntrustedReason));
    }
  }
  for (Link& link : inventory.links) {
    for (const std::string& name : disarmer.disarm(link.attributes))
      link.unresolved.set(name, quote(kUntrustedReason));
  }
}

}  // namespace interlock::formats
