#include "yang/vault.hpp"

#include <fmt/format.h>

#include <mutex>
#include <random>

#include "yang/digest.hpp"

namespace interlock::yang {
namespace {

constexpr std::string_view kVaultFolder = ".interlock/vault";
constexpr std::string_view kKeptPrefix = "secret:file:.interlock/vault/";

std::string vault_key(const Path& folder) {
  if (!std::filesystem::exists(folder / "key")) {
    std::filesystem::create_directories(folder);
    std::filesystem::permissions(folder, std::filesystem::perms::owner_all);
    std::random_device random;
    std::string key;
    while (key.size() < 64) key += fmt::format("{:08x}", random());
    write_file(folder / "key", key, Privacy::owner_only);
  }
  return read_file(folder / "key");
}

}  // namespace

std::string Vault::keep(std::string_view value) {
  static std::mutex writing;
  const std::scoped_lock lock(writing);
  const Path folder = workspace_ / kVaultFolder;
  if (key_.empty()) key_ = vault_key(folder);
  const std::string name = digest(value, key_);
  if (!std::filesystem::exists(folder / name)) write_file(folder / name, value, Privacy::owner_only);
  return std::string(kKeptPrefix) + name;
}

void Vault::conceal(Node& leaf) {
  leaf.value = keep(leaf.value);
  leaf.form = Node::Form::text;
}

std::optional<std::string> Vault::open(std::string_view reference) const {
  if (!reference.starts_with(kKeptPrefix)) return std::nullopt;
  return read_file(workspace_ / kVaultFolder / reference.substr(kKeptPrefix.size()));
}

}  // namespace interlock::yang
