#pragma once

#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/text.hpp"
#include "formats/json_text.hpp"
#include "formats/secret_names.hpp"

namespace interlock::formats {

inline constexpr std::string_view kStoredSecret = "secret:store:";
inline constexpr std::string_view kEnvironmentSecret = "secret:env:";

bool is_secret_reference(std::string_view text);

// Whether a key of the secret store is of the random kind that imports make.
bool is_imported_key(std::string_view key);

// Whether `text` is encrypted with Ansible Vault.
bool is_vault(std::string_view text);

// The passwords found in a source, each under a random key that says nothing about it.
class Secrets {
 public:
  enum class Templates { hide, keep };

  // Appends an attribute's `value` with a reference in place of each password: whatever has a secret's name
  // at any depth, an SNMP community that is a mapping's key, and any URL with a password in it.
  void append_attribute(std::string& out, std::string_view name, JsonView value, Templates templates);

  // The same for a copy of the value that the names and indexes of `path` lead to.
  void append_copy(std::string& out, std::span<const std::string_view> path, JsonView value);

  // The same for a value that is all passwords.
  void append_password(std::string& out, JsonView value);

  std::unordered_map<std::string, std::string> key_by_value;

 private:
  // Remembered, since a fleet has few names.
  Clues known_clues(std::string_view name);
  Clues clues_to(Clues outer, std::string_view name, JsonView member);
  void append(std::string& out, JsonView value, Clues clues, Templates templates);
  void append_communities(std::string& out, JsonView mapping, Clues clues, Templates templates);
  std::string hidden(std::string text, Templates templates);

  TextMap<Clues> clues_;
};

}  // namespace interlock::formats
