#include "importer/secret_store.hpp"

#include <nlohmann/json.hpp>

#include "base/error.hpp"

namespace interlock::importer {
namespace {

using Renamed = std::unordered_map<std::string, std::string>;

Json read_store(const Path& store) {
  Json secrets = exists(store) ? parse_json(read_file(store), store.string()) : Json::object();
  if (!secrets.is_object()) reject("{}: expected a JSON object", store.string());
  return secrets;
}

void rename_references(network::Attributes& attributes, const Renamed& renamed) {
  if (attributes.text().find(formats::kStoredSecret) == std::string::npos) return;
  std::string text = attributes.text();
  bool in_keys = false;
  for (std::size_t at = 0; (at = text.find(formats::kStoredSecret, at)) != std::string::npos;) {
    at += formats::kStoredSecret.size();
    const auto found = renamed.find(text.substr(at, text.find_first_of("\"\\", at) - at));
    if (found == renamed.end()) continue;
    text.replace(at, found->first.size(), found->second);
    in_keys |= text.compare(at + found->second.size(), 2, "\":") == 0;
  }
  if (in_keys) text = formats::canonical_json(text, "the import");  // Which sorts them again.
  attributes = network::Attributes::from_text(std::move(text));
}

}  // namespace

void reuse_stored_secrets(formats::Inventory& inventory, const Path& store) {
  auto& fresh = inventory.secrets.key_by_value;
  if (fresh.empty()) return;
  Renamed renamed;
  for (const Json secrets = read_store(store); const auto& [key, value] : secrets.items()) {
    // A key that a person wrote is theirs to change, and must not come to stand for imported passwords.
    if (!value.is_string() || !formats::is_imported_key(key)) continue;
    if (const auto known = fresh.extract(value.get<std::string>())) renamed.emplace(known.mapped(), key);
  }
  if (renamed.empty()) return;
  for (formats::Device& device : inventory.devices) rename_references(device.attributes, renamed);
  for (formats::Link& link : inventory.links) rename_references(link.attributes, renamed);
}

void store_secrets(const formats::Secrets& secrets, const Path& store) {
  if (secrets.key_by_value.empty()) return;
  Json stored = read_store(store);
  for (const auto& [value, key] : secrets.key_by_value) {
    if (!stored.emplace(key, value).second)
      fail(Error::Kind::refused, "the secret store already has the key {}", key);
  }
  write_file(store, to_text(stored) + "\n", Privacy::owner_only);
}

}  // namespace interlock::importer
